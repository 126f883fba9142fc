; Types that memory holds otherwise than SPIR-V would, and values that no one instruction moves.

%odd = type { i1, i24, <5 x i16>, [0 x i64], ptr addrspace(2), <4 x i1>, {}, i8 }
%link = type { i32, ptr }
%pair = type { i64, i1 }

@text = private addrspace(2) constant [4 x i8] c"abc\00"
@letter = internal addrspace(2) constant i8 33
@odd = internal addrspace(2) constant [2 x %odd] [
  %odd { i1 true, i24 -2, <5 x i16> <i16 1, i16 2, i16 3, i16 4, i16 5>, [0 x i64] zeroinitializer, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @text, i64 1), <4 x i1> <i1 true, i1 false, i1 true, i1 true>, {} zeroinitializer, i8 7 },
  %odd { i1 false, i24 77, <5 x i16> splat (i16 -3), [0 x i64] zeroinitializer, ptr addrspace(2) @letter, <4 x i1> zeroinitializer, {} zeroinitializer, i8 9 }
]
@wide = internal addrspace(2) constant [2 x i128] [i128 -2, i128 18446744073709551619]

define internal void @put(ptr addrspace(1) %out, i32 %index, i64 %value) noinline {
  %place = getelementptr i64, ptr addrspace(1) %out, i32 %index
  store i64 %value, ptr addrspace(1) %place
  ret void
}

define internal void @spoil(ptr sret(%link) %result, ptr byval(%link) %copy) noinline {
  %old = load i32, ptr %copy
  store i32 99, ptr %copy
  store i32 %old, ptr %result
  ret void
}

define internal { i128, i24, <5 x i8> } @turn(i128 %wide, i24 %narrow, <5 x i8> %lanes) noinline {
  %tripled = mul i128 %wide, 3
  %halved = ashr i24 %narrow, 1
  %reversed = shufflevector <5 x i8> %lanes, <5 x i8> poison, <5 x i32> <i32 4, i32 3, i32 2, i32 1, i32 0>
  %1 = insertvalue { i128, i24, <5 x i8> } poison, i128 %tripled, 0
  %2 = insertvalue { i128, i24, <5 x i8> } %1, i24 %halved, 1
  %3 = insertvalue { i128, i24, <5 x i8> } %2, <5 x i8> %reversed, 2
  ret { i128, i24, <5 x i8> } %3
}

define spir_kernel void @inner(ptr addrspace(1) %out) noinline {
  %place = getelementptr i16, ptr addrspace(1) %out, i32 200
  store i16 4660, ptr addrspace(1) %place
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %links = alloca %link, i32 2
  %slot = alloca %pair
  call void @inner(ptr addrspace(1) %out)
  br label %row
row:
  %index = phi i32 [ 0, %entry ], [ 1, %row ]
  %base = mul i32 %index, 8
  %rows = getelementptr i64, ptr addrspace(1) %out, i32 %base
  %at.flag = getelementptr [2 x %odd], ptr addrspace(2) @odd, i32 0, i32 %index, i32 0
  %at.narrow = getelementptr %odd, ptr addrspace(2) @odd, i32 %index, i32 1
  %at.lane = getelementptr %odd, ptr addrspace(2) @odd, i32 %index, i32 2, i32 4
  %at.text = getelementptr %odd, ptr addrspace(2) @odd, i32 %index, i32 4
  %at.mask = getelementptr %odd, ptr addrspace(2) @odd, i32 %index, i32 5
  %at.last = getelementptr %odd, ptr addrspace(2) @odd, i32 %index, i32 7
  %at.wide = getelementptr i128, ptr addrspace(2) @wide, i32 %index
  %flag = load i1, ptr addrspace(2) %at.flag
  %narrow = load i24, ptr addrspace(2) %at.narrow
  %lane = load i16, ptr addrspace(2) %at.lane
  %text = load ptr addrspace(2), ptr addrspace(2) %at.text
  %letter = load i8, ptr addrspace(2) %text
  %mask = load <4 x i1>, ptr addrspace(2) %at.mask
  %last = load i8, ptr addrspace(2) %at.last
  %wide = load i128, ptr addrspace(2) %at.wide, align 8
  %lanes.0 = insertelement <5 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5>, i8 %letter, i32 0
  %lanes = insertelement <5 x i8> %lanes.0, i8 %last, i32 3
  %turned = call { i128, i24, <5 x i8> } @turn(i128 %wide, i24 %narrow, <5 x i8> %lanes)
  %tripled = extractvalue { i128, i24, <5 x i8> } %turned, 0
  store i128 %tripled, ptr addrspace(1) %rows, align 8
  %halved = extractvalue { i128, i24, <5 x i8> } %turned, 1
  %halved.64 = sext i24 %halved to i64
  call void @put(ptr addrspace(1) %rows, i32 2, i64 %halved.64)
  %reversed = extractvalue { i128, i24, <5 x i8> } %turned, 2
  %reversed.40 = bitcast <5 x i8> %reversed to i40
  %reversed.64 = zext i40 %reversed.40 to i64
  call void @put(ptr addrspace(1) %rows, i32 3, i64 %reversed.64)
  %signs = sext <4 x i1> %mask to <4 x i16>
  %with.lane = insertelement <4 x i16> %signs, i16 %lane, i32 %index
  %packed = bitcast <4 x i16> %with.lane to i64
  %chosen = select i1 %flag, %pair { i64 5, i1 true }, %pair { i64 6, i1 false }
  store volatile %pair %chosen, ptr %slot
  %pair = load volatile %pair, ptr %slot
  %first = extractvalue %pair %pair, 0
  %second = extractvalue %pair %pair, 1
  %either = select i1 %second, i64 %packed, i64 %first
  call void @put(ptr addrspace(1) %rows, i32 4, i64 %either)
  call void @put(ptr addrspace(1) %rows, i32 5, i64 %packed)
  %masks = insertvalue { i8, <4 x i1>, <16 x i1> } { i8 1, <4 x i1> poison, <16 x i1> splat (i1 true) }, <4 x i1> %mask, 1
  store volatile { i8, <4 x i1>, <16 x i1> } %masks, ptr %slot
  %masks.again = load volatile { i8, <4 x i1>, <16 x i1> }, ptr %slot
  %mask.again = extractvalue { i8, <4 x i1>, <16 x i1> } %masks.again, 1
  %signs.again = sext <4 x i1> %mask.again to <4 x i16>
  %packed.again = bitcast <4 x i16> %signs.again to i64
  call void @put(ptr addrspace(1) %rows, i32 6, i64 %packed.again)
  switch i1 %flag, label %linked [ i1 true, label %row ]
linked:
  %other = getelementptr %link, ptr %links, i1 false
  %tail = getelementptr %link, ptr %other, i8 1
  store %link { i32 11, ptr null }, ptr %tail
  %at.next = getelementptr %link, ptr %links, i32 0, i32 1
  store ptr %tail, ptr %at.next
  call void @spoil(ptr sret(%link) %links, ptr byval(%link) %tail)
  br label %walk
walk:
  %link = phi ptr [ %links, %linked ], [ %next, %walk ]
  %sum = phi i64 [ 0, %linked ], [ %more, %walk ]
  %value = load i32, ptr %link
  %value.64 = zext i32 %value to i64
  %more = add i64 %sum, %value.64
  %at = getelementptr %link, ptr %link, i32 0, i32 1
  %next = load ptr, ptr %at
  %is.last = icmp eq ptr %next, null
  br i1 %is.last, label %done, label %walk
done:
  call void @put(ptr addrspace(1) %out, i32 16, i64 %more)
  %moved = getelementptr i8, ptr addrspace(1) %out, i64 160
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %moved, ptr addrspace(1) %out, i64 %more, i1 false)
  %filled = getelementptr i8, ptr addrspace(1) %out, i64 200
  call void @llvm.memset.p1.i64(ptr addrspace(1) %filled, i8 %last, i64 %more, i1 false)
  ret void
}
