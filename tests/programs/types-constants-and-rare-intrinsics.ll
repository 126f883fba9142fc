; Each check gives a bit, and the program returns the number of the first that is false.
target datalayout = "e-i64:64-i128:128-f80:128-n8:16:32:64"

@anchor = global [4 x i8] zeroinitializer, align 256
@quad = global fp128 0xL00000000000000014001000000000002
@extended = global x86_fp80 0xK4001C000000000000003
@paired = global ppc_fp128 0xM3FF00000000000003C90000000000001
@number = global i32 0
@first = global i32 0

define void @check(i1 %holds) {
  %before = load i32, ptr @number
  %own = add i32 %before, 1
  store i32 %own, ptr @number
  %earlier = load i32, ptr @first
  %has.failed = icmp ne i32 %earlier, 0
  %stays = or i1 %holds, %has.failed
  %new = select i1 %stays, i32 %earlier, i32 %own
  store i32 %new, ptr @first
  ret void
}

define void @same_bytes(ptr %a, ptr %b, i64 %size) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %size)
  %same = icmp eq i32 %order, 0
  call void @check(i1 %same)
  ret void
}

; Floats that are only moved keep their bits.
define void @long_floats(i1 %yes) {
  %slot = alloca [16 x i8], align 16
  %quad = select i1 %yes, fp128 0xL00000000000000014001000000000002, fp128 zeroinitializer
  store fp128 %quad, ptr %slot
  call void @same_bytes(ptr %slot, ptr @quad, i64 16)
  store x86_fp80 0xK4001C000000000000003, ptr %slot
  call void @same_bytes(ptr %slot, ptr @extended, i64 10)
  store ppc_fp128 0xM3FF00000000000003C90000000000001, ptr %slot
  call void @same_bytes(ptr %slot, ptr @paired, i64 16)
  %loaded = load x86_fp80, ptr @extended
  %bits = bitcast x86_fp80 %loaded to i80
  %same = icmp eq i80 %bits, u0x4001C000000000000003
  call void @check(i1 %same)
  ret void
}

define void @constant_expressions(i1 %yes) {
entry:
  br i1 %yes, label %join, label %other
other:
  br label %join
join:
  %byte = phi i8 [ ptrtoint (ptr getelementptr (i8, ptr @anchor, i64 3) to i8), %entry ], [ 0, %other ]
  %bytes = phi <3 x i8> [ <i8 1, i8 ptrtoint (ptr @anchor to i8), i8 2>, %entry ], [ poison, %other ]
  %sum = call i8 @llvm.vector.reduce.add(<3 x i8> %bytes)
  %same = icmp eq i8 %sum, %byte
  call void @check(i1 %same)
  %address = ptrtoint ptr @anchor to i64
  %wide = zext i64 %address to i128
  %is.address = icmp eq i128 %wide, ptrtoint (ptr @anchor to i128)
  call void @check(i1 %is.address)
  %letter = extractvalue [3 x i8] c"ab\FF", 2
  %is.letter = icmp eq i8 %letter, -1
  call void @check(i1 %is.letter)
  ret void
}

define void @with_exponents(float %twelve, i8 %minus.two, i128 %huge) {
  %three = call float @llvm.ldexp(float %twelve, i8 %minus.two)
  %is.three = fcmp oeq float %three, 3.0
  call void @check(i1 %is.three)
  %infinite = call float @llvm.ldexp(float %twelve, i128 %huge)
  %is.infinite = call i1 @llvm.is.fpclass(float %infinite, i32 512)
  call void @check(i1 %is.infinite)
  %small = fptrunc float %twelve to bfloat
  %one = insertelement <5 x bfloat> splat (bfloat 0.125), bfloat %small, i32 4
  %floats = fpext <5 x bfloat> %one to <5 x float>
  %parts = call { <5 x float>, <5 x i24> } @llvm.frexp(<5 x float> %floats)
  %exponents = extractvalue { <5 x float>, <5 x i24> } %parts, 1
  %total = call i24 @llvm.vector.reduce.add(<5 x i24> %exponents)
  %is.total = icmp eq i24 %total, -4
  call void @check(i1 %is.total)
  %squares = call <5 x float> @llvm.powi(<5 x float> %floats, i32 2)
  %square = extractelement <5 x float> %squares, i32 4
  %rounded = call i128 @llvm.llround(float %square)
  %is.square = icmp eq i128 %rounded, 144
  call void @check(i1 %is.square)
  ret void
}

define void @counting(i8 %base, i128 %hint) {
  %steps = call <5 x i24> @llvm.stepvector()
  %mask = call <5 x i1> @llvm.get.active.lane.mask(i8 %base, i8 -1)
  %kept = select <5 x i1> %mask, <5 x i24> %steps, <5 x i24> splat (i24 100)
  %sum = call i24 @llvm.vector.reduce.add(<5 x i24> %kept)
  %is.sum = icmp eq i24 %sum, 203
  call void @check(i1 %is.sum)
  %expected = call i128 @llvm.expect(i128 %hint, i128 0)
  %is.hint = icmp eq i128 %expected, %hint
  call void @check(i1 %is.hint)
  %pointers = getelementptr i8, ptr @anchor, <2 x i8> <i8 1, i8 3>
  %even = call <2 x ptr> @llvm.ptrmask(<2 x ptr> %pointers, <2 x i64> splat (i64 -2))
  %second = extractelement <2 x ptr> %even, i32 1
  %is.second = icmp eq ptr %second, getelementptr (i8, ptr @anchor, i64 2)
  call void @check(i1 %is.second)
  ret void
}

; The spellings of LLVM 21 and before.
define void @older_forms(<5 x i1> %mask) {
  %loaded = call <5 x i8> @llvm.masked.load.v5i8.p0(ptr @anchor, i32 4, <5 x i1> %mask, <5 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5>)
  %spliced = call <5 x i8> @llvm.experimental.vector.splice.v5i8(<5 x i8> %loaded, <5 x i8> splat (i8 9), i32 -2)
  %bits = bitcast <5 x i8> %spliced to i40
  %same = icmp eq i40 %bits, u0x0909090500
  call void @check(i1 %same)
  ret void
}

define void @usual_rounding(i128 %huge) strictfp {
  %float = call float @llvm.experimental.constrained.sitofp(i128 %huge, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  %small = call bfloat @llvm.experimental.constrained.fptrunc(float %float, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  %bits = bitcast bfloat %small to i16
  %same = icmp eq i16 %bits, u0x5F80
  call void @check(i1 %same) strictfp
  ret void
}

; The host calls this where `bfloat` stays. Every value above is exact in that type.
define bfloat @__truncsfbf2(float %value) {
  %bits = bitcast float %value to i32
  %high = lshr i32 %bits, 16
  %half = trunc i32 %high to i16
  %result = bitcast i16 %half to bfloat
  ret bfloat %result
}

define i32 @main() {
  call void @long_floats(i1 true)
  call void @constant_expressions(i1 true)
  call void @with_exponents(float 12.0, i8 -2, i128 18446744073709551616)
  call void @counting(i8 -4, i128 -7)
  call void @older_forms(<5 x i1> <i1 true, i1 false, i1 false, i1 true, i1 false>)
  call void @usual_rounding(i128 18446744073709551617)
  %first = load i32, ptr @first
  ret i32 %first
}

declare i32 @memcmp(ptr, ptr, i64)
declare <5 x i8> @llvm.masked.load.v5i8.p0(ptr, i32, <5 x i1>, <5 x i8>)
declare <5 x i8> @llvm.experimental.vector.splice.v5i8(<5 x i8>, <5 x i8>, i32)
