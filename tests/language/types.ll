; Every kind of type, named ones in any order.
target datalayout = "e-p:64:64-p3:32:32-p7:160:256:256:32-i64:64-A5-G1-ni:7"

%outer = type { %inner, [2 x %inner], ptr }
%inner = type { i8, <3 x float> }
%packed = type <{ i8, i32 }>
%empty = type {}
%hidden = type opaque
%"a name with spaces" = type { i1 }
%0 = type { i16, %1 }
%1 = type { double }
%word = type i32
%pair = type <2 x %word>

declare void @integers(i1, i2, i7, i8, i16, i24, i32, i64, i65, i128, i1000, i8388608)
declare void @floats(half, bfloat, float, double, x86_fp80, fp128, ppc_fp128)
declare void @pointers(ptr, ptr addrspace(0), ptr addrspace(3), ptr addrspace(16777215))
declare void @symbolic_spaces(ptr addrspace("A"), ptr addrspace("G"), ptr addrspace("P"))
declare void @vectors(<1 x i1>, <3 x i8>, <16 x half>, <100 x double>, <2 x ptr addrspace(3)>, <vscale x 4 x i32>, %pair)
declare void @arrays([0 x i8], [3 x [2 x float]], [18446744073709551615 x i8], [2 x <4 x i1>])
declare void @structs({}, <{}>, { i8, { i16, <{ i32 }> } }, { <vscale x 1 x i8>, <vscale x 1 x i8> })
declare void @named(%outer, %packed, %empty, %"a name with spaces", %0, %word)
declare void @targets(target("spirv.Event"), target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), target("own.Buffer", %inner, 1, 0))
declare i32 @variadic(ptr, ...)
declare void @only_variadic(...)
declare token @llvm.call.preallocated.setup(i32)
declare i1 @llvm.type.test(ptr, metadata)
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)

@elsewhere = external global %hidden

define i16 @numbered_types_beside_numbered_values(%0 %0) {
  %2 = extractvalue %0 %0, 0
  ret i16 %2
}

define %inner @values_named_like_types(%inner %outer, %outer %inner) {
  %packed = extractvalue %outer %inner, 0
  ret %inner %packed
}
