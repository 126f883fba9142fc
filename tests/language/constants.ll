; Every kind of constant, and each spelling of a number.
target datalayout = "e-p:64:64-p1:64:64"

%record = type { i8, ptr, [2 x i16] }

@flags = global [4 x i1] [i1 true, i1 false, i1 1, i1 0]
@integers = global [6 x i64] [i64 0, i64 -1, i64 007, i64 9223372036854775807, i64 -9223372036854775808, i64 18446744073709551615]
@wrapped = global [2 x i8] [i8 255, i8 -128]
@hexadecimal = global [4 x i32] [i32 u0xFFFFFFFF, i32 s0xFF, i32 s0x7F, i32 u0x0]
@wide = global [2 x i200] [i200 803469022129495137770981046170581301261101496891396417650687, i200 -340282366920938463463374607431768211457]
@doubles = global [8 x double] [double 0.0, double -0.0, double 1.5e+300, double 1.e-320, double +2.5E3, double 0.1, double 0x7FF0000000000000, double 0xFFF4000000000001]
@floats = global [6 x float] [float 0.25, float -1.000000e+10, float 0x3FB99999A0000000, float 0x36A0000000000000, float 0x7FF8000000000000, float 0x7FF4000020000000]
@halves = global [4 x half] [half 0xH3C00, half 0xH7D01, half 0.5, half 0x3E70000000000000]
@brain = global [2 x bfloat] [bfloat 0xR3F80, bfloat -2.0]
@extended = global x86_fp80 0xK4000C90FDAA22168C235
@quadruple = global fp128 0xL8469898CC51701B84000921FB54442D1
@double_double = global ppc_fp128 0xM400921FB54442D183CA1A62633145C07

@nothing = global { ptr, i32, float, <2 x i8> } { ptr null, i32 undef, float poison, <2 x i8> zeroinitializer }
@zeros = global { i32, double, ptr, %record } { i32 zeroinitializer, double zeroinitializer, ptr zeroinitializer, %record zeroinitializer }
@text = constant [12 x i8] c"a\22\\\5C\00\FF; !0 @"
@unicode = constant [2 x i8] c"é"
@no_text = constant [0 x i8] c""
@no_members = constant { [0 x i32], {}, <{}> } { [0 x i32] [], {} {}, <{}> <{}> }
@nested = global %record { i8 1, ptr @nested, [2 x i16] [i16 2, i16 undef] }
@packed = global <{ i8, <2 x i32> }> <{ i8 1, <2 x i32> <i32 2, i32 poison> }>
@splat = global <4 x float> splat (float 1.0)
@far = addrspace(1) global i32 0

@address = global ptr getelementptr (%record, ptr @nested, i64 0, i32 2, i64 1)
@promised = global [3 x ptr] [ptr getelementptr inbounds nuw (i8, ptr @text, i64 2), ptr getelementptr nusw (i8, ptr @text, i64 3), ptr getelementptr nuw (i8, ptr @text, i64 4)]
@table_entry = global ptr getelementptr inbounds inrange(-8, 16) (i8, ptr @integers, i64 8)
@addresses = global <2 x ptr> getelementptr (i8, ptr @text, <2 x i64> <i64 0, i64 1>)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @nested to i64)) to i32)
@tagged = global ptr inttoptr (i64 xor (i64 add nuw nsw (i64 ptrtoint (ptr @text to i64), i64 1), i64 4) to ptr)
@bare_address = global i64 ptrtoaddr (ptr @text to i64)
@generic = global ptr addrspacecast (ptr addrspace(1) @far to ptr)
@lanes = global <2 x i32> bitcast (i64 ptrtoint (ptr @text to i64) to <2 x i32>)
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @text to i64) to <2 x i32>), i32 1)
@inserted = global <2 x i32> insertelement (<2 x i32> bitcast (i64 ptrtoint (ptr @text to i64) to <2 x i32>), i32 7, i32 0)
@swapped = global <2 x i32> shufflevector (<2 x i32> bitcast (i64 ptrtoint (ptr @text to i64) to <2 x i32>), <2 x i32> poison, <2 x i32> <i32 1, i32 0>)

@labels = global [2 x ptr] [ptr blockaddress(@jump, %named), ptr blockaddress(@jump, %3)]
@local = global ptr dso_local_equivalent @jump
@unchecked = global ptr no_cfi @jump
@signed = global [3 x ptr] [ptr ptrauth (ptr @jump, i32 0), ptr ptrauth (ptr @jump, i32 1, i64 1234), ptr ptrauth (ptr @jump, i32 2, i64 5, ptr @signed)]

define <vscale x 2 x i64> @jump(ptr %0) {
  indirectbr ptr %0, [label %named, label %3]

named:
  ret <vscale x 2 x i64> splat (i64 3)

3:
  store ptr blockaddress(@jump, %named), ptr %0
  store target("spirv.Event") zeroinitializer, ptr %0
  ret <vscale x 2 x i64> zeroinitializer
}
