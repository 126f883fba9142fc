; Retired expressions in each place that has room for instructions. It returns 0.
@first = global [2 x i32] [i32 5, i32 6], align 256
@absent = extern_weak global i32

define i32 @main() {
entry:
  %constexpr = add i32 0, 0
  br i1 icmp eq (ptr @absent, ptr null), label %loop, label %wrong

loop:
  %offset = phi i64 [ and (i64 ptrtoint (ptr getelementptr (i8, ptr @first, i64 4) to i64), i64 255), %entry ], [ 0, %loop ]
  %is_last = icmp eq i64 %offset, 4
  br i1 %is_last, label %members, label %loop

members:
  %lane = extractelement <2 x i32> <i32 1, i32 zext (i1 icmp eq (ptr @absent, ptr null) to i32)>, i32 1
  %field = extractvalue { i8, i128 } { i8 1, i128 shl (i128 zext (i1 icmp eq (ptr @absent, ptr null) to i128), i128 100) }, 1
  %high = lshr i128 %field, 100
  %one = trunc i128 %high to i32
  %six = load i32, ptr getelementptr (i32, ptr @first, i64 select (i1 icmp eq (ptr @absent, ptr null), i64 1, i64 0))
  %seven = add i32 %six, %lane
  %eight = add i32 %seven, %one
  %result = sub i32 %eight, 8
  ret i32 %result

wrong:
  ret i32 1
}
