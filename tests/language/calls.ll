; Calls, operand bundles, inline assembly, and both models of exceptions.

declare i32 @printf(ptr, ...)
declare fastcc float @fast(float)
declare void @plain()
declare void @elsewhere() addrspace(2)
declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare token @llvm.experimental.convergence.entry()
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
declare i64 @llvm.read_register.i64(metadata)

define void @kinds(ptr %callee) {
  %count = call i32 (ptr, ...) @printf(ptr noundef nonnull %callee, i8 signext 1, double 2.0)
  %fast = tail call nnan fastcc nofpclass(nan) float @fast(float inreg 1.0) nounwind "key"="value" #0
  notail call void () @plain() #0 #1
  call addrspace(2) void @elsewhere()
  %indirect = call cc 99 { i8, i8 } %callee(ptr byval(i64) align 8 %callee), !callees !{ptr @plain}
  %register = call i64 @llvm.read_register.i64(metadata !0)
  %undeclared = call i32 @llvm.umin.i32(i32 %count, i32 4)
  ret void
}

define float @strict(float %f) strictfp {
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %f, float %f, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %sum
}

define i32 @forwards(ptr %format, ...) {
  %count = musttail call i32 (ptr, ...) @printf(ptr %format, ...)
  ret i32 %count
}

define void @bundles(i32 %i) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  call void @plain() convergent [ "convergencectrl"(token %token) ]
  call void @plain() [ "deopt"(i32 %i, ptr null), "empty"(), "a\22tag"(metadata !"note", float 1.0) ]
  call void @llvm.assume(i1 true) [ "align"(ptr null, i64 8) ]
  ret void
}

define i32 @assembly(ptr %p, i32 %i) {
entry:
  call void asm "", ""()
  %pair = call { i32, i32 } asm sideeffect alignstack inteldialect "mov $0, $2\0A\09; } \22", "=r,=&r,r,~{memory}"(i32 %i), !srcloc !{i64 7}
  call void asm unwind "inc $0", "=*m,*m"(ptr elementtype(i32) %p, ptr elementtype(i32) %p)
  %out = callbr i32 asm "jz ${2:l}", "=r,0,!i,!i"(i32 %i) to label %next [label %taken, label %next]

next:
  callbr void asm "", ""() to label %taken []

taken:
  ret i32 %out
}

define i32 @landing_pads() personality ptr @personality {
entry:
  %count = invoke i32 (ptr, ...) @printf(ptr null) #0 [ "deopt"() ] to label %normal unwind label %pad, !prof !{!"branch_weights", i32 9, i32 1}

normal:
  %merged = phi i32 [ %count, %entry ]
  %fast = invoke fastcc noundef float @fast(float 0.0) to label %done unwind label %only_cleanup

done:
  ret i32 %merged

pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @plain catch ptr null filter [1 x ptr] [ptr @plain] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught

only_cleanup:
  %ignored = landingpad { ptr, i32 } cleanup
  unreachable
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
entry:
  %slot = alloca ptr
  invoke void @plain() to label %done unwind label %first

first:
  %cleaning = cleanuppad within none []
  call void @plain() [ "funclet"(token %cleaning) ]
  cleanupret from %cleaning unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %typed, label %any] unwind label %last

typed:
  %one = catchpad within %switch [ptr @plain, i32 8, ptr %slot]
  invoke void @plain() [ "funclet"(token %one) ] to label %handled unwind label %inner

inner:
  %nested = cleanuppad within %one [i32 1]
  cleanupret from %nested unwind label %last

handled:
  catchret from %one to label %done

any:
  %other = catchpad within %switch []
  catchret from %other to label %done

last:
  %outermost = catchswitch within none [label %final] unwind to caller

final:
  %ending = catchpad within %outermost []
  invoke void @plain() [ "funclet"(token %ending) ] to label %dead unwind label %leaving

leaving:
  %left = cleanuppad within %ending []
  cleanupret from %left unwind to caller

dead:
  unreachable

done:
  ret void
}

attributes #0 = { cold }
attributes #1 = { "second" }

!0 = !{!"rsp"}
