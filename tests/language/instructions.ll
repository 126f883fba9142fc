; Every instruction but those for exceptions and calls, with every flag.
target datalayout = "e-p:64:64-p5:32:32"

%node = type { i32, [4 x { float, i8 }] }

define void @integers(i32 %a, i32 %b, <2 x i7> %v) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub nsw nuw i32 %a, 1
  %mul = mul nuw <2 x i7> %v, <i7 -64, i7 63>
  %udiv = udiv exact i32 %a, %b
  %sdiv = sdiv exact i32 %a, -3
  %urem = urem i32 %a, %b
  %srem = srem i32 %a, %b
  %shl = shl nsw i32 %a, 2
  %lshr = lshr exact i32 %a, 2
  %ashr = ashr i32 %a, 31
  %and = and i32 %a, undef
  %or = or disjoint i32 %a, %b
  %xor = xor i32 poison, %b
  %frozen = freeze i32 %xor
  ret void
}

define void @floats(float %a, <4 x half> %v) {
  %neg = fneg nnan float %a
  %add = fadd fast float %a, 1.0
  %sub = fsub ninf nsz float %a, %neg
  %mul = fmul arcp contract <4 x half> %v, splat (half 0xH4000)
  %div = fdiv afn reassoc float %a, %a
  %rem = frem reassoc nnan ninf nsz arcp contract afn float %a, %a
  ret void
}

define void @comparisons(i8 %i, ptr %p, <2 x double> %f) {
  icmp eq i8 %i, 0
  icmp ne ptr %p, null
  icmp ugt i8 %i, 1
  icmp uge i8 %i, 1
  icmp samesign ult i8 %i, 1
  icmp ule i8 %i, 1
  icmp sgt i8 %i, 1
  icmp sge i8 %i, 1
  icmp slt i8 %i, 1
  icmp sle i8 %i, 1
  fcmp false <2 x double> %f, %f
  fcmp nnan oeq <2 x double> %f, %f
  fcmp ogt <2 x double> %f, %f
  fcmp oge <2 x double> %f, %f
  fcmp olt <2 x double> %f, %f
  fcmp ole <2 x double> %f, %f
  fcmp one <2 x double> %f, %f
  fcmp ord <2 x double> %f, %f
  fcmp uno <2 x double> %f, %f
  fcmp ueq <2 x double> %f, %f
  fcmp ugt <2 x double> %f, %f
  fcmp uge <2 x double> %f, %f
  fcmp ult <2 x double> %f, %f
  fcmp ule <2 x double> %f, %f
  fcmp une <2 x double> %f, %f
  fcmp fast true <2 x double> %f, %f
  ret void
}

define void @casts(i32 %i, float %f, ptr %p, <2 x ptr> %ps) {
  %trunc = trunc nuw nsw i32 %i to i1
  %zext = zext nneg i32 %i to i33
  %sext = sext i32 %i to i128
  %fptrunc = fptrunc nnan float %f to bfloat
  %fpext = fpext fast float %f to x86_fp80
  %fptoui = fptoui float %f to i8
  %fptosi = fptosi float %f to i64
  %uitofp = uitofp nneg i32 %i to half
  %sitofp = sitofp i32 %i to fp128
  %ptrtoint = ptrtoint <2 x ptr> %ps to <2 x i16>
  %ptrtoaddr = ptrtoaddr ptr %p to i64
  %inttoptr = inttoptr i32 %i to ptr addrspace(5)
  %bitcast = bitcast float %f to <32 x i1>
  %same = bitcast ptr %p to <1 x ptr>
  %addrspacecast = addrspacecast <2 x ptr> %ps to <2 x ptr addrspace(5)>
  ret void
}

define void @members(<4 x float> %v, <vscale x 2 x i8> %s, %node %n, i64 %i, <4 x i1> %mask) {
  %lane = extractelement <4 x float> %v, i64 %i
  %with = insertelement <4 x float> %v, float %lane, i8 3
  %mixed = shufflevector <4 x float> %v, <4 x float> %with, <3 x i32> <i32 7, i32 poison, i32 0>
  %spread = shufflevector <vscale x 2 x i8> %s, <vscale x 2 x i8> poison, <vscale x 4 x i32> zeroinitializer
  %deep = extractvalue %node %n, 1, 3, 0
  %changed = insertvalue %node %n, float %deep, 1, 0, 0, !note !0
  %each = select nsz <4 x i1> %mask, <4 x float> %v, <4 x float> %with
  %whole = select i1 true, %node %n, %node %changed
  ret void
}

define void @memory(ptr %p, i32 %n, <2 x i64> %offsets) {
  %plain = alloca i8
  %counted = alloca %node, i32 %n, align 64
  %private = alloca i32, align 4, addrspace(5)
  %all = alloca i32, i8 2, align 4, addrspace(5), !note !0
  %arguments = alloca inalloca <{ i32 }>
  %error = alloca swifterror ptr
  %none = getelementptr i8, ptr %p
  %field = getelementptr inbounds nuw %node, ptr %p, i32 %n, i32 1, i64 2, i32 0
  %signed = getelementptr nusw i16, ptr addrspace(5) %private, i8 -1, !note !0
  %lanes = getelementptr %node, ptr %p, <2 x i64> %offsets, <2 x i32> <i32 1, i32 1>
  %value = load %node, ptr %p
  %aligned = load volatile i32, ptr %p, align 4294967296, !range !1, !noundef !0
  store %node %value, ptr %counted
  store volatile <2 x ptr> %lanes, ptr %p, align 1, !nontemporal !2
  %next = va_arg ptr %p, double
  ret void
}

define void @atomics(ptr %p, i32 %i, float %f) {
  load atomic i32, ptr %p unordered, align 4
  load atomic volatile ptr, ptr %p syncscope("agent") acquire, align 8
  store atomic float %f, ptr %p monotonic, align 4
  store atomic volatile i32 %i, ptr %p syncscope("singlethread") release, align 4
  fence acq_rel
  fence syncscope("work group\22") seq_cst
  cmpxchg ptr %p, i32 0, i32 %i acq_rel monotonic
  cmpxchg weak volatile ptr %p, ptr null, ptr %p syncscope("agent") seq_cst acquire, align 16
  atomicrmw xchg ptr %p, ptr %p monotonic
  atomicrmw volatile add ptr %p, i32 %i syncscope("agent") acquire, align 8
  atomicrmw sub ptr %p, i32 %i release
  atomicrmw and ptr %p, i32 %i acq_rel
  atomicrmw nand ptr %p, i32 %i seq_cst
  atomicrmw or ptr %p, i32 %i monotonic
  atomicrmw xor ptr %p, i32 %i monotonic
  atomicrmw max ptr %p, i32 %i monotonic
  atomicrmw min ptr %p, i32 %i monotonic
  atomicrmw umax ptr %p, i32 %i monotonic
  atomicrmw umin ptr %p, i32 %i monotonic
  atomicrmw uinc_wrap ptr %p, i32 %i monotonic
  atomicrmw udec_wrap ptr %p, i32 %i monotonic
  atomicrmw usub_cond ptr %p, i32 %i monotonic
  atomicrmw usub_sat ptr %p, i32 %i monotonic
  atomicrmw fadd ptr %p, <2 x half> zeroinitializer monotonic
  atomicrmw fsub ptr %p, float %f monotonic
  atomicrmw fmax ptr %p, float %f monotonic
  atomicrmw fmin ptr %p, float %f monotonic
  atomicrmw fmaximum ptr %p, float %f monotonic
  atomicrmw fminimum ptr %p, float %f monotonic, !note !0
  ret void
}

define float @branches(i32 %i, i1 %flag) {
entry:
  br i1 %flag, label %"two words", label %exit, !prof !3

exit:
  %result = phi nnan float [ 0.0, %entry ], [ %late, %"two words" ], [ %late, %"two words" ], !note !0
  ret float %result

"two words":
  %late = sitofp i32 %i to float
  switch i32 %i, label %7 [ i32 -1, label %exit  i32 2, label %exit ]

7:
  switch i1 %flag, label %-odd.$name_ []

-odd.$name_:
  br label %-odd.$name_, !llvm.loop !4

never:
  %from_nowhere = phi i32
  %own_operand = add i32 %own_operand, 1
  unreachable
}

!0 = !{}
!1 = !{i32 0, i32 4, i32 8, i32 -5}
!2 = !{i32 1}
!3 = !{!"branch_weights", i32 1, i32 9}
!4 = distinct !{!4}
