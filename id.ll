define spir_kernel void @k(ptr addrspace(1) %o, ptr addrspace(1) %in) {
%id = call i64 @_Z13get_global_idj(i32 0)
%p = getelementptr half, ptr addrspace(1) %in, i64 %id
%x = load volatile half, ptr addrspace(1) %p
%y = load volatile half, ptr addrspace(1) %p
%p0 = getelementptr half, ptr addrspace(1) %in, i64 0
%c0 = load volatile half, ptr addrspace(1) %p0
%p1 = getelementptr half, ptr addrspace(1) %in, i64 1
%c1 = load volatile half, ptr addrspace(1) %p1
%p2 = getelementptr half, ptr addrspace(1) %in, i64 2
%c2 = load volatile half, ptr addrspace(1) %p2
%p3 = getelementptr half, ptr addrspace(1) %in, i64 3
%c3 = load volatile half, ptr addrspace(1) %p3
%p4 = getelementptr half, ptr addrspace(1) %in, i64 4
%c4 = load volatile half, ptr addrspace(1) %p4
%p5 = getelementptr half, ptr addrspace(1) %in, i64 5
%c5 = load volatile half, ptr addrspace(1) %p5
%p6 = getelementptr half, ptr addrspace(1) %in, i64 6
%c6 = load volatile half, ptr addrspace(1) %p6
%r0.0 = fadd half %x, 0.0
%o0.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 0, i64 %id
store half %r0.0, ptr addrspace(1) %o0.0
%r0.1 = fadd half %x, %c0
%o0.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 1, i64 %id
store half %r0.1, ptr addrspace(1) %o0.1
%r1.0 = fadd half 0.0, %x
%o1.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 2, i64 %id
store half %r1.0, ptr addrspace(1) %o1.0
%r1.1 = fadd half %c0, %x
%o1.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 3, i64 %id
store half %r1.1, ptr addrspace(1) %o1.1
%r2.0 = fadd half %x, -0.0
%o2.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 4, i64 %id
store half %r2.0, ptr addrspace(1) %o2.0
%r2.1 = fadd half %x, %c1
%o2.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 5, i64 %id
store half %r2.1, ptr addrspace(1) %o2.1
%r3.0 = fadd half -0.0, %x
%o3.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 6, i64 %id
store half %r3.0, ptr addrspace(1) %o3.0
%r3.1 = fadd half %c1, %x
%o3.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 7, i64 %id
store half %r3.1, ptr addrspace(1) %o3.1
%r4.0 = fadd half %x, 1.0
%o4.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 8, i64 %id
store half %r4.0, ptr addrspace(1) %o4.0
%r4.1 = fadd half %x, %c2
%o4.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 9, i64 %id
store half %r4.1, ptr addrspace(1) %o4.1
%r5.0 = fadd half 1.0, %x
%o5.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 10, i64 %id
store half %r5.0, ptr addrspace(1) %o5.0
%r5.1 = fadd half %c2, %x
%o5.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 11, i64 %id
store half %r5.1, ptr addrspace(1) %o5.1
%r6.0 = fadd half %x, -1.0
%o6.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 12, i64 %id
store half %r6.0, ptr addrspace(1) %o6.0
%r6.1 = fadd half %x, %c3
%o6.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 13, i64 %id
store half %r6.1, ptr addrspace(1) %o6.1
%r7.0 = fadd half -1.0, %x
%o7.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 14, i64 %id
store half %r7.0, ptr addrspace(1) %o7.0
%r7.1 = fadd half %c3, %x
%o7.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 15, i64 %id
store half %r7.1, ptr addrspace(1) %o7.1
%r8.0 = fadd half %x, 2.0
%o8.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 16, i64 %id
store half %r8.0, ptr addrspace(1) %o8.0
%r8.1 = fadd half %x, %c4
%o8.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 17, i64 %id
store half %r8.1, ptr addrspace(1) %o8.1
%r9.0 = fadd half 2.0, %x
%o9.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 18, i64 %id
store half %r9.0, ptr addrspace(1) %o9.0
%r9.1 = fadd half %c4, %x
%o9.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 19, i64 %id
store half %r9.1, ptr addrspace(1) %o9.1
%r10.0 = fadd half %x, 0x7FF0000000000000
%o10.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 20, i64 %id
store half %r10.0, ptr addrspace(1) %o10.0
%r10.1 = fadd half %x, %c5
%o10.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 21, i64 %id
store half %r10.1, ptr addrspace(1) %o10.1
%r11.0 = fadd half 0x7FF0000000000000, %x
%o11.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 22, i64 %id
store half %r11.0, ptr addrspace(1) %o11.0
%r11.1 = fadd half %c5, %x
%o11.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 23, i64 %id
store half %r11.1, ptr addrspace(1) %o11.1
%r12.0 = fadd half %x, 0x7FF8000000000000
%o12.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 24, i64 %id
store half %r12.0, ptr addrspace(1) %o12.0
%r12.1 = fadd half %x, %c6
%o12.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 25, i64 %id
store half %r12.1, ptr addrspace(1) %o12.1
%r13.0 = fadd half 0x7FF8000000000000, %x
%o13.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 26, i64 %id
store half %r13.0, ptr addrspace(1) %o13.0
%r13.1 = fadd half %c6, %x
%o13.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 27, i64 %id
store half %r13.1, ptr addrspace(1) %o13.1
%r14.0 = fadd half %x, %x
%o14.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 28, i64 %id
store half %r14.0, ptr addrspace(1) %o14.0
%r14.1 = fadd half %x, %y
%o14.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 29, i64 %id
store half %r14.1, ptr addrspace(1) %o14.1
%r15.0 = fsub half %x, 0.0
%o15.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 30, i64 %id
store half %r15.0, ptr addrspace(1) %o15.0
%r15.1 = fsub half %x, %c0
%o15.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 31, i64 %id
store half %r15.1, ptr addrspace(1) %o15.1
%r16.0 = fsub half 0.0, %x
%o16.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 32, i64 %id
store half %r16.0, ptr addrspace(1) %o16.0
%r16.1 = fsub half %c0, %x
%o16.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 33, i64 %id
store half %r16.1, ptr addrspace(1) %o16.1
%r17.0 = fsub half %x, -0.0
%o17.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 34, i64 %id
store half %r17.0, ptr addrspace(1) %o17.0
%r17.1 = fsub half %x, %c1
%o17.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 35, i64 %id
store half %r17.1, ptr addrspace(1) %o17.1
%r18.0 = fsub half -0.0, %x
%o18.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 36, i64 %id
store half %r18.0, ptr addrspace(1) %o18.0
%r18.1 = fsub half %c1, %x
%o18.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 37, i64 %id
store half %r18.1, ptr addrspace(1) %o18.1
%r19.0 = fsub half %x, 1.0
%o19.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 38, i64 %id
store half %r19.0, ptr addrspace(1) %o19.0
%r19.1 = fsub half %x, %c2
%o19.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 39, i64 %id
store half %r19.1, ptr addrspace(1) %o19.1
%r20.0 = fsub half 1.0, %x
%o20.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 40, i64 %id
store half %r20.0, ptr addrspace(1) %o20.0
%r20.1 = fsub half %c2, %x
%o20.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 41, i64 %id
store half %r20.1, ptr addrspace(1) %o20.1
%r21.0 = fsub half %x, -1.0
%o21.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 42, i64 %id
store half %r21.0, ptr addrspace(1) %o21.0
%r21.1 = fsub half %x, %c3
%o21.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 43, i64 %id
store half %r21.1, ptr addrspace(1) %o21.1
%r22.0 = fsub half -1.0, %x
%o22.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 44, i64 %id
store half %r22.0, ptr addrspace(1) %o22.0
%r22.1 = fsub half %c3, %x
%o22.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 45, i64 %id
store half %r22.1, ptr addrspace(1) %o22.1
%r23.0 = fsub half %x, 2.0
%o23.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 46, i64 %id
store half %r23.0, ptr addrspace(1) %o23.0
%r23.1 = fsub half %x, %c4
%o23.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 47, i64 %id
store half %r23.1, ptr addrspace(1) %o23.1
%r24.0 = fsub half 2.0, %x
%o24.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 48, i64 %id
store half %r24.0, ptr addrspace(1) %o24.0
%r24.1 = fsub half %c4, %x
%o24.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 49, i64 %id
store half %r24.1, ptr addrspace(1) %o24.1
%r25.0 = fsub half %x, 0x7FF0000000000000
%o25.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 50, i64 %id
store half %r25.0, ptr addrspace(1) %o25.0
%r25.1 = fsub half %x, %c5
%o25.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 51, i64 %id
store half %r25.1, ptr addrspace(1) %o25.1
%r26.0 = fsub half 0x7FF0000000000000, %x
%o26.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 52, i64 %id
store half %r26.0, ptr addrspace(1) %o26.0
%r26.1 = fsub half %c5, %x
%o26.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 53, i64 %id
store half %r26.1, ptr addrspace(1) %o26.1
%r27.0 = fsub half %x, 0x7FF8000000000000
%o27.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 54, i64 %id
store half %r27.0, ptr addrspace(1) %o27.0
%r27.1 = fsub half %x, %c6
%o27.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 55, i64 %id
store half %r27.1, ptr addrspace(1) %o27.1
%r28.0 = fsub half 0x7FF8000000000000, %x
%o28.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 56, i64 %id
store half %r28.0, ptr addrspace(1) %o28.0
%r28.1 = fsub half %c6, %x
%o28.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 57, i64 %id
store half %r28.1, ptr addrspace(1) %o28.1
%r29.0 = fsub half %x, %x
%o29.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 58, i64 %id
store half %r29.0, ptr addrspace(1) %o29.0
%r29.1 = fsub half %x, %y
%o29.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 59, i64 %id
store half %r29.1, ptr addrspace(1) %o29.1
%r30.0 = fmul half %x, 0.0
%o30.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 60, i64 %id
store half %r30.0, ptr addrspace(1) %o30.0
%r30.1 = fmul half %x, %c0
%o30.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 61, i64 %id
store half %r30.1, ptr addrspace(1) %o30.1
%r31.0 = fmul half 0.0, %x
%o31.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 62, i64 %id
store half %r31.0, ptr addrspace(1) %o31.0
%r31.1 = fmul half %c0, %x
%o31.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 63, i64 %id
store half %r31.1, ptr addrspace(1) %o31.1
%r32.0 = fmul half %x, -0.0
%o32.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 64, i64 %id
store half %r32.0, ptr addrspace(1) %o32.0
%r32.1 = fmul half %x, %c1
%o32.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 65, i64 %id
store half %r32.1, ptr addrspace(1) %o32.1
%r33.0 = fmul half -0.0, %x
%o33.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 66, i64 %id
store half %r33.0, ptr addrspace(1) %o33.0
%r33.1 = fmul half %c1, %x
%o33.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 67, i64 %id
store half %r33.1, ptr addrspace(1) %o33.1
%r34.0 = fmul half %x, 1.0
%o34.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 68, i64 %id
store half %r34.0, ptr addrspace(1) %o34.0
%r34.1 = fmul half %x, %c2
%o34.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 69, i64 %id
store half %r34.1, ptr addrspace(1) %o34.1
%r35.0 = fmul half 1.0, %x
%o35.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 70, i64 %id
store half %r35.0, ptr addrspace(1) %o35.0
%r35.1 = fmul half %c2, %x
%o35.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 71, i64 %id
store half %r35.1, ptr addrspace(1) %o35.1
%r36.0 = fmul half %x, -1.0
%o36.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 72, i64 %id
store half %r36.0, ptr addrspace(1) %o36.0
%r36.1 = fmul half %x, %c3
%o36.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 73, i64 %id
store half %r36.1, ptr addrspace(1) %o36.1
%r37.0 = fmul half -1.0, %x
%o37.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 74, i64 %id
store half %r37.0, ptr addrspace(1) %o37.0
%r37.1 = fmul half %c3, %x
%o37.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 75, i64 %id
store half %r37.1, ptr addrspace(1) %o37.1
%r38.0 = fmul half %x, 2.0
%o38.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 76, i64 %id
store half %r38.0, ptr addrspace(1) %o38.0
%r38.1 = fmul half %x, %c4
%o38.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 77, i64 %id
store half %r38.1, ptr addrspace(1) %o38.1
%r39.0 = fmul half 2.0, %x
%o39.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 78, i64 %id
store half %r39.0, ptr addrspace(1) %o39.0
%r39.1 = fmul half %c4, %x
%o39.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 79, i64 %id
store half %r39.1, ptr addrspace(1) %o39.1
%r40.0 = fmul half %x, 0x7FF0000000000000
%o40.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 80, i64 %id
store half %r40.0, ptr addrspace(1) %o40.0
%r40.1 = fmul half %x, %c5
%o40.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 81, i64 %id
store half %r40.1, ptr addrspace(1) %o40.1
%r41.0 = fmul half 0x7FF0000000000000, %x
%o41.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 82, i64 %id
store half %r41.0, ptr addrspace(1) %o41.0
%r41.1 = fmul half %c5, %x
%o41.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 83, i64 %id
store half %r41.1, ptr addrspace(1) %o41.1
%r42.0 = fmul half %x, 0x7FF8000000000000
%o42.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 84, i64 %id
store half %r42.0, ptr addrspace(1) %o42.0
%r42.1 = fmul half %x, %c6
%o42.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 85, i64 %id
store half %r42.1, ptr addrspace(1) %o42.1
%r43.0 = fmul half 0x7FF8000000000000, %x
%o43.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 86, i64 %id
store half %r43.0, ptr addrspace(1) %o43.0
%r43.1 = fmul half %c6, %x
%o43.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 87, i64 %id
store half %r43.1, ptr addrspace(1) %o43.1
%r44.0 = fmul half %x, %x
%o44.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 88, i64 %id
store half %r44.0, ptr addrspace(1) %o44.0
%r44.1 = fmul half %x, %y
%o44.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 89, i64 %id
store half %r44.1, ptr addrspace(1) %o44.1
%r45.0 = fdiv half %x, 0.0
%o45.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 90, i64 %id
store half %r45.0, ptr addrspace(1) %o45.0
%r45.1 = fdiv half %x, %c0
%o45.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 91, i64 %id
store half %r45.1, ptr addrspace(1) %o45.1
%r46.0 = fdiv half 0.0, %x
%o46.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 92, i64 %id
store half %r46.0, ptr addrspace(1) %o46.0
%r46.1 = fdiv half %c0, %x
%o46.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 93, i64 %id
store half %r46.1, ptr addrspace(1) %o46.1
%r47.0 = fdiv half %x, -0.0
%o47.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 94, i64 %id
store half %r47.0, ptr addrspace(1) %o47.0
%r47.1 = fdiv half %x, %c1
%o47.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 95, i64 %id
store half %r47.1, ptr addrspace(1) %o47.1
%r48.0 = fdiv half -0.0, %x
%o48.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 96, i64 %id
store half %r48.0, ptr addrspace(1) %o48.0
%r48.1 = fdiv half %c1, %x
%o48.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 97, i64 %id
store half %r48.1, ptr addrspace(1) %o48.1
%r49.0 = fdiv half %x, 1.0
%o49.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 98, i64 %id
store half %r49.0, ptr addrspace(1) %o49.0
%r49.1 = fdiv half %x, %c2
%o49.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 99, i64 %id
store half %r49.1, ptr addrspace(1) %o49.1
%r50.0 = fdiv half 1.0, %x
%o50.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 100, i64 %id
store half %r50.0, ptr addrspace(1) %o50.0
%r50.1 = fdiv half %c2, %x
%o50.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 101, i64 %id
store half %r50.1, ptr addrspace(1) %o50.1
%r51.0 = fdiv half %x, -1.0
%o51.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 102, i64 %id
store half %r51.0, ptr addrspace(1) %o51.0
%r51.1 = fdiv half %x, %c3
%o51.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 103, i64 %id
store half %r51.1, ptr addrspace(1) %o51.1
%r52.0 = fdiv half -1.0, %x
%o52.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 104, i64 %id
store half %r52.0, ptr addrspace(1) %o52.0
%r52.1 = fdiv half %c3, %x
%o52.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 105, i64 %id
store half %r52.1, ptr addrspace(1) %o52.1
%r53.0 = fdiv half %x, 2.0
%o53.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 106, i64 %id
store half %r53.0, ptr addrspace(1) %o53.0
%r53.1 = fdiv half %x, %c4
%o53.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 107, i64 %id
store half %r53.1, ptr addrspace(1) %o53.1
%r54.0 = fdiv half 2.0, %x
%o54.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 108, i64 %id
store half %r54.0, ptr addrspace(1) %o54.0
%r54.1 = fdiv half %c4, %x
%o54.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 109, i64 %id
store half %r54.1, ptr addrspace(1) %o54.1
%r55.0 = fdiv half %x, 0x7FF0000000000000
%o55.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 110, i64 %id
store half %r55.0, ptr addrspace(1) %o55.0
%r55.1 = fdiv half %x, %c5
%o55.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 111, i64 %id
store half %r55.1, ptr addrspace(1) %o55.1
%r56.0 = fdiv half 0x7FF0000000000000, %x
%o56.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 112, i64 %id
store half %r56.0, ptr addrspace(1) %o56.0
%r56.1 = fdiv half %c5, %x
%o56.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 113, i64 %id
store half %r56.1, ptr addrspace(1) %o56.1
%r57.0 = fdiv half %x, 0x7FF8000000000000
%o57.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 114, i64 %id
store half %r57.0, ptr addrspace(1) %o57.0
%r57.1 = fdiv half %x, %c6
%o57.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 115, i64 %id
store half %r57.1, ptr addrspace(1) %o57.1
%r58.0 = fdiv half 0x7FF8000000000000, %x
%o58.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 116, i64 %id
store half %r58.0, ptr addrspace(1) %o58.0
%r58.1 = fdiv half %c6, %x
%o58.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 117, i64 %id
store half %r58.1, ptr addrspace(1) %o58.1
%r59.0 = fdiv half %x, %x
%o59.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 118, i64 %id
store half %r59.0, ptr addrspace(1) %o59.0
%r59.1 = fdiv half %x, %y
%o59.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 119, i64 %id
store half %r59.1, ptr addrspace(1) %o59.1
%r60.0 = call half @llvm.minnum(half %x, half 0.0)
%o60.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 120, i64 %id
store half %r60.0, ptr addrspace(1) %o60.0
%r60.1 = call half @llvm.minnum(half %x, half %c0)
%o60.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 121, i64 %id
store half %r60.1, ptr addrspace(1) %o60.1
%r61.0 = call half @llvm.minnum(half 0.0, half %x)
%o61.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 122, i64 %id
store half %r61.0, ptr addrspace(1) %o61.0
%r61.1 = call half @llvm.minnum(half %c0, half %x)
%o61.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 123, i64 %id
store half %r61.1, ptr addrspace(1) %o61.1
%r62.0 = call half @llvm.minnum(half %x, half -0.0)
%o62.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 124, i64 %id
store half %r62.0, ptr addrspace(1) %o62.0
%r62.1 = call half @llvm.minnum(half %x, half %c1)
%o62.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 125, i64 %id
store half %r62.1, ptr addrspace(1) %o62.1
%r63.0 = call half @llvm.minnum(half -0.0, half %x)
%o63.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 126, i64 %id
store half %r63.0, ptr addrspace(1) %o63.0
%r63.1 = call half @llvm.minnum(half %c1, half %x)
%o63.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 127, i64 %id
store half %r63.1, ptr addrspace(1) %o63.1
%r64.0 = call half @llvm.minnum(half %x, half 1.0)
%o64.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 128, i64 %id
store half %r64.0, ptr addrspace(1) %o64.0
%r64.1 = call half @llvm.minnum(half %x, half %c2)
%o64.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 129, i64 %id
store half %r64.1, ptr addrspace(1) %o64.1
%r65.0 = call half @llvm.minnum(half 1.0, half %x)
%o65.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 130, i64 %id
store half %r65.0, ptr addrspace(1) %o65.0
%r65.1 = call half @llvm.minnum(half %c2, half %x)
%o65.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 131, i64 %id
store half %r65.1, ptr addrspace(1) %o65.1
%r66.0 = call half @llvm.minnum(half %x, half -1.0)
%o66.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 132, i64 %id
store half %r66.0, ptr addrspace(1) %o66.0
%r66.1 = call half @llvm.minnum(half %x, half %c3)
%o66.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 133, i64 %id
store half %r66.1, ptr addrspace(1) %o66.1
%r67.0 = call half @llvm.minnum(half -1.0, half %x)
%o67.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 134, i64 %id
store half %r67.0, ptr addrspace(1) %o67.0
%r67.1 = call half @llvm.minnum(half %c3, half %x)
%o67.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 135, i64 %id
store half %r67.1, ptr addrspace(1) %o67.1
%r68.0 = call half @llvm.minnum(half %x, half 2.0)
%o68.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 136, i64 %id
store half %r68.0, ptr addrspace(1) %o68.0
%r68.1 = call half @llvm.minnum(half %x, half %c4)
%o68.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 137, i64 %id
store half %r68.1, ptr addrspace(1) %o68.1
%r69.0 = call half @llvm.minnum(half 2.0, half %x)
%o69.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 138, i64 %id
store half %r69.0, ptr addrspace(1) %o69.0
%r69.1 = call half @llvm.minnum(half %c4, half %x)
%o69.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 139, i64 %id
store half %r69.1, ptr addrspace(1) %o69.1
%r70.0 = call half @llvm.minnum(half %x, half 0x7FF0000000000000)
%o70.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 140, i64 %id
store half %r70.0, ptr addrspace(1) %o70.0
%r70.1 = call half @llvm.minnum(half %x, half %c5)
%o70.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 141, i64 %id
store half %r70.1, ptr addrspace(1) %o70.1
%r71.0 = call half @llvm.minnum(half 0x7FF0000000000000, half %x)
%o71.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 142, i64 %id
store half %r71.0, ptr addrspace(1) %o71.0
%r71.1 = call half @llvm.minnum(half %c5, half %x)
%o71.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 143, i64 %id
store half %r71.1, ptr addrspace(1) %o71.1
%r72.0 = call half @llvm.minnum(half %x, half 0x7FF8000000000000)
%o72.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 144, i64 %id
store half %r72.0, ptr addrspace(1) %o72.0
%r72.1 = call half @llvm.minnum(half %x, half %c6)
%o72.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 145, i64 %id
store half %r72.1, ptr addrspace(1) %o72.1
%r73.0 = call half @llvm.minnum(half 0x7FF8000000000000, half %x)
%o73.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 146, i64 %id
store half %r73.0, ptr addrspace(1) %o73.0
%r73.1 = call half @llvm.minnum(half %c6, half %x)
%o73.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 147, i64 %id
store half %r73.1, ptr addrspace(1) %o73.1
%r74.0 = call half @llvm.minnum(half %x, half %x)
%o74.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 148, i64 %id
store half %r74.0, ptr addrspace(1) %o74.0
%r74.1 = call half @llvm.minnum(half %x, half %y)
%o74.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 149, i64 %id
store half %r74.1, ptr addrspace(1) %o74.1
%r75.0 = call half @llvm.maxnum(half %x, half 0.0)
%o75.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 150, i64 %id
store half %r75.0, ptr addrspace(1) %o75.0
%r75.1 = call half @llvm.maxnum(half %x, half %c0)
%o75.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 151, i64 %id
store half %r75.1, ptr addrspace(1) %o75.1
%r76.0 = call half @llvm.maxnum(half 0.0, half %x)
%o76.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 152, i64 %id
store half %r76.0, ptr addrspace(1) %o76.0
%r76.1 = call half @llvm.maxnum(half %c0, half %x)
%o76.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 153, i64 %id
store half %r76.1, ptr addrspace(1) %o76.1
%r77.0 = call half @llvm.maxnum(half %x, half -0.0)
%o77.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 154, i64 %id
store half %r77.0, ptr addrspace(1) %o77.0
%r77.1 = call half @llvm.maxnum(half %x, half %c1)
%o77.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 155, i64 %id
store half %r77.1, ptr addrspace(1) %o77.1
%r78.0 = call half @llvm.maxnum(half -0.0, half %x)
%o78.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 156, i64 %id
store half %r78.0, ptr addrspace(1) %o78.0
%r78.1 = call half @llvm.maxnum(half %c1, half %x)
%o78.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 157, i64 %id
store half %r78.1, ptr addrspace(1) %o78.1
%r79.0 = call half @llvm.maxnum(half %x, half 1.0)
%o79.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 158, i64 %id
store half %r79.0, ptr addrspace(1) %o79.0
%r79.1 = call half @llvm.maxnum(half %x, half %c2)
%o79.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 159, i64 %id
store half %r79.1, ptr addrspace(1) %o79.1
%r80.0 = call half @llvm.maxnum(half 1.0, half %x)
%o80.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 160, i64 %id
store half %r80.0, ptr addrspace(1) %o80.0
%r80.1 = call half @llvm.maxnum(half %c2, half %x)
%o80.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 161, i64 %id
store half %r80.1, ptr addrspace(1) %o80.1
%r81.0 = call half @llvm.maxnum(half %x, half -1.0)
%o81.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 162, i64 %id
store half %r81.0, ptr addrspace(1) %o81.0
%r81.1 = call half @llvm.maxnum(half %x, half %c3)
%o81.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 163, i64 %id
store half %r81.1, ptr addrspace(1) %o81.1
%r82.0 = call half @llvm.maxnum(half -1.0, half %x)
%o82.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 164, i64 %id
store half %r82.0, ptr addrspace(1) %o82.0
%r82.1 = call half @llvm.maxnum(half %c3, half %x)
%o82.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 165, i64 %id
store half %r82.1, ptr addrspace(1) %o82.1
%r83.0 = call half @llvm.maxnum(half %x, half 2.0)
%o83.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 166, i64 %id
store half %r83.0, ptr addrspace(1) %o83.0
%r83.1 = call half @llvm.maxnum(half %x, half %c4)
%o83.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 167, i64 %id
store half %r83.1, ptr addrspace(1) %o83.1
%r84.0 = call half @llvm.maxnum(half 2.0, half %x)
%o84.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 168, i64 %id
store half %r84.0, ptr addrspace(1) %o84.0
%r84.1 = call half @llvm.maxnum(half %c4, half %x)
%o84.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 169, i64 %id
store half %r84.1, ptr addrspace(1) %o84.1
%r85.0 = call half @llvm.maxnum(half %x, half 0x7FF0000000000000)
%o85.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 170, i64 %id
store half %r85.0, ptr addrspace(1) %o85.0
%r85.1 = call half @llvm.maxnum(half %x, half %c5)
%o85.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 171, i64 %id
store half %r85.1, ptr addrspace(1) %o85.1
%r86.0 = call half @llvm.maxnum(half 0x7FF0000000000000, half %x)
%o86.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 172, i64 %id
store half %r86.0, ptr addrspace(1) %o86.0
%r86.1 = call half @llvm.maxnum(half %c5, half %x)
%o86.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 173, i64 %id
store half %r86.1, ptr addrspace(1) %o86.1
%r87.0 = call half @llvm.maxnum(half %x, half 0x7FF8000000000000)
%o87.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 174, i64 %id
store half %r87.0, ptr addrspace(1) %o87.0
%r87.1 = call half @llvm.maxnum(half %x, half %c6)
%o87.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 175, i64 %id
store half %r87.1, ptr addrspace(1) %o87.1
%r88.0 = call half @llvm.maxnum(half 0x7FF8000000000000, half %x)
%o88.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 176, i64 %id
store half %r88.0, ptr addrspace(1) %o88.0
%r88.1 = call half @llvm.maxnum(half %c6, half %x)
%o88.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 177, i64 %id
store half %r88.1, ptr addrspace(1) %o88.1
%r89.0 = call half @llvm.maxnum(half %x, half %x)
%o89.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 178, i64 %id
store half %r89.0, ptr addrspace(1) %o89.0
%r89.1 = call half @llvm.maxnum(half %x, half %y)
%o89.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 179, i64 %id
store half %r89.1, ptr addrspace(1) %o89.1
%r90.0 = call half @llvm.fma(half %x, half 0.0, half %x)
%o90.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 180, i64 %id
store half %r90.0, ptr addrspace(1) %o90.0
%r90.1 = call half @llvm.fma(half %x, half %c0, half %x)
%o90.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 181, i64 %id
store half %r90.1, ptr addrspace(1) %o90.1
%r91.0 = call half @llvm.fma(half 0.0, half %x, half %x)
%o91.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 182, i64 %id
store half %r91.0, ptr addrspace(1) %o91.0
%r91.1 = call half @llvm.fma(half %c0, half %x, half %x)
%o91.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 183, i64 %id
store half %r91.1, ptr addrspace(1) %o91.1
%r92.0 = call half @llvm.fma(half %x, half -0.0, half %x)
%o92.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 184, i64 %id
store half %r92.0, ptr addrspace(1) %o92.0
%r92.1 = call half @llvm.fma(half %x, half %c1, half %x)
%o92.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 185, i64 %id
store half %r92.1, ptr addrspace(1) %o92.1
%r93.0 = call half @llvm.fma(half -0.0, half %x, half %x)
%o93.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 186, i64 %id
store half %r93.0, ptr addrspace(1) %o93.0
%r93.1 = call half @llvm.fma(half %c1, half %x, half %x)
%o93.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 187, i64 %id
store half %r93.1, ptr addrspace(1) %o93.1
%r94.0 = call half @llvm.fma(half %x, half 1.0, half %x)
%o94.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 188, i64 %id
store half %r94.0, ptr addrspace(1) %o94.0
%r94.1 = call half @llvm.fma(half %x, half %c2, half %x)
%o94.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 189, i64 %id
store half %r94.1, ptr addrspace(1) %o94.1
%r95.0 = call half @llvm.fma(half 1.0, half %x, half %x)
%o95.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 190, i64 %id
store half %r95.0, ptr addrspace(1) %o95.0
%r95.1 = call half @llvm.fma(half %c2, half %x, half %x)
%o95.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 191, i64 %id
store half %r95.1, ptr addrspace(1) %o95.1
%r96.0 = call half @llvm.fma(half %x, half -1.0, half %x)
%o96.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 192, i64 %id
store half %r96.0, ptr addrspace(1) %o96.0
%r96.1 = call half @llvm.fma(half %x, half %c3, half %x)
%o96.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 193, i64 %id
store half %r96.1, ptr addrspace(1) %o96.1
%r97.0 = call half @llvm.fma(half -1.0, half %x, half %x)
%o97.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 194, i64 %id
store half %r97.0, ptr addrspace(1) %o97.0
%r97.1 = call half @llvm.fma(half %c3, half %x, half %x)
%o97.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 195, i64 %id
store half %r97.1, ptr addrspace(1) %o97.1
%r98.0 = call half @llvm.fma(half %x, half 2.0, half %x)
%o98.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 196, i64 %id
store half %r98.0, ptr addrspace(1) %o98.0
%r98.1 = call half @llvm.fma(half %x, half %c4, half %x)
%o98.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 197, i64 %id
store half %r98.1, ptr addrspace(1) %o98.1
%r99.0 = call half @llvm.fma(half 2.0, half %x, half %x)
%o99.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 198, i64 %id
store half %r99.0, ptr addrspace(1) %o99.0
%r99.1 = call half @llvm.fma(half %c4, half %x, half %x)
%o99.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 199, i64 %id
store half %r99.1, ptr addrspace(1) %o99.1
%r100.0 = call half @llvm.fma(half %x, half 0x7FF0000000000000, half %x)
%o100.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 200, i64 %id
store half %r100.0, ptr addrspace(1) %o100.0
%r100.1 = call half @llvm.fma(half %x, half %c5, half %x)
%o100.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 201, i64 %id
store half %r100.1, ptr addrspace(1) %o100.1
%r101.0 = call half @llvm.fma(half 0x7FF0000000000000, half %x, half %x)
%o101.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 202, i64 %id
store half %r101.0, ptr addrspace(1) %o101.0
%r101.1 = call half @llvm.fma(half %c5, half %x, half %x)
%o101.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 203, i64 %id
store half %r101.1, ptr addrspace(1) %o101.1
%r102.0 = call half @llvm.fma(half %x, half 0x7FF8000000000000, half %x)
%o102.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 204, i64 %id
store half %r102.0, ptr addrspace(1) %o102.0
%r102.1 = call half @llvm.fma(half %x, half %c6, half %x)
%o102.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 205, i64 %id
store half %r102.1, ptr addrspace(1) %o102.1
%r103.0 = call half @llvm.fma(half 0x7FF8000000000000, half %x, half %x)
%o103.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 206, i64 %id
store half %r103.0, ptr addrspace(1) %o103.0
%r103.1 = call half @llvm.fma(half %c6, half %x, half %x)
%o103.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 207, i64 %id
store half %r103.1, ptr addrspace(1) %o103.1
%r104.0 = call half @llvm.fma(half %x, half %x, half %x)
%o104.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 208, i64 %id
store half %r104.0, ptr addrspace(1) %o104.0
%r104.1 = call half @llvm.fma(half %x, half %y, half %x)
%o104.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 209, i64 %id
store half %r104.1, ptr addrspace(1) %o104.1
%r105.0 = call half @llvm.fma(half %x, half %x, half 0.0)
%o105.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 210, i64 %id
store half %r105.0, ptr addrspace(1) %o105.0
%r105.1 = call half @llvm.fma(half %x, half %x, half %c0)
%o105.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 211, i64 %id
store half %r105.1, ptr addrspace(1) %o105.1
%r106.0 = call half @llvm.fma(half 0.0, half %x, half %x)
%o106.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 212, i64 %id
store half %r106.0, ptr addrspace(1) %o106.0
%r106.1 = call half @llvm.fma(half %c0, half %x, half %x)
%o106.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 213, i64 %id
store half %r106.1, ptr addrspace(1) %o106.1
%r107.0 = call half @llvm.fma(half %x, half %x, half -0.0)
%o107.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 214, i64 %id
store half %r107.0, ptr addrspace(1) %o107.0
%r107.1 = call half @llvm.fma(half %x, half %x, half %c1)
%o107.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 215, i64 %id
store half %r107.1, ptr addrspace(1) %o107.1
%r108.0 = call half @llvm.fma(half -0.0, half %x, half %x)
%o108.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 216, i64 %id
store half %r108.0, ptr addrspace(1) %o108.0
%r108.1 = call half @llvm.fma(half %c1, half %x, half %x)
%o108.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 217, i64 %id
store half %r108.1, ptr addrspace(1) %o108.1
%r109.0 = call half @llvm.fma(half %x, half %x, half 1.0)
%o109.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 218, i64 %id
store half %r109.0, ptr addrspace(1) %o109.0
%r109.1 = call half @llvm.fma(half %x, half %x, half %c2)
%o109.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 219, i64 %id
store half %r109.1, ptr addrspace(1) %o109.1
%r110.0 = call half @llvm.fma(half 1.0, half %x, half %x)
%o110.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 220, i64 %id
store half %r110.0, ptr addrspace(1) %o110.0
%r110.1 = call half @llvm.fma(half %c2, half %x, half %x)
%o110.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 221, i64 %id
store half %r110.1, ptr addrspace(1) %o110.1
%r111.0 = call half @llvm.fma(half %x, half %x, half -1.0)
%o111.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 222, i64 %id
store half %r111.0, ptr addrspace(1) %o111.0
%r111.1 = call half @llvm.fma(half %x, half %x, half %c3)
%o111.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 223, i64 %id
store half %r111.1, ptr addrspace(1) %o111.1
%r112.0 = call half @llvm.fma(half -1.0, half %x, half %x)
%o112.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 224, i64 %id
store half %r112.0, ptr addrspace(1) %o112.0
%r112.1 = call half @llvm.fma(half %c3, half %x, half %x)
%o112.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 225, i64 %id
store half %r112.1, ptr addrspace(1) %o112.1
%r113.0 = call half @llvm.fma(half %x, half %x, half 2.0)
%o113.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 226, i64 %id
store half %r113.0, ptr addrspace(1) %o113.0
%r113.1 = call half @llvm.fma(half %x, half %x, half %c4)
%o113.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 227, i64 %id
store half %r113.1, ptr addrspace(1) %o113.1
%r114.0 = call half @llvm.fma(half 2.0, half %x, half %x)
%o114.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 228, i64 %id
store half %r114.0, ptr addrspace(1) %o114.0
%r114.1 = call half @llvm.fma(half %c4, half %x, half %x)
%o114.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 229, i64 %id
store half %r114.1, ptr addrspace(1) %o114.1
%r115.0 = call half @llvm.fma(half %x, half %x, half 0x7FF0000000000000)
%o115.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 230, i64 %id
store half %r115.0, ptr addrspace(1) %o115.0
%r115.1 = call half @llvm.fma(half %x, half %x, half %c5)
%o115.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 231, i64 %id
store half %r115.1, ptr addrspace(1) %o115.1
%r116.0 = call half @llvm.fma(half 0x7FF0000000000000, half %x, half %x)
%o116.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 232, i64 %id
store half %r116.0, ptr addrspace(1) %o116.0
%r116.1 = call half @llvm.fma(half %c5, half %x, half %x)
%o116.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 233, i64 %id
store half %r116.1, ptr addrspace(1) %o116.1
%r117.0 = call half @llvm.fma(half %x, half %x, half 0x7FF8000000000000)
%o117.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 234, i64 %id
store half %r117.0, ptr addrspace(1) %o117.0
%r117.1 = call half @llvm.fma(half %x, half %x, half %c6)
%o117.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 235, i64 %id
store half %r117.1, ptr addrspace(1) %o117.1
%r118.0 = call half @llvm.fma(half 0x7FF8000000000000, half %x, half %x)
%o118.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 236, i64 %id
store half %r118.0, ptr addrspace(1) %o118.0
%r118.1 = call half @llvm.fma(half %c6, half %x, half %x)
%o118.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 237, i64 %id
store half %r118.1, ptr addrspace(1) %o118.1
%r119.0 = call half @llvm.fma(half %x, half %x, half %x)
%o119.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 238, i64 %id
store half %r119.0, ptr addrspace(1) %o119.0
%r119.1 = call half @llvm.fma(half %x, half %x, half %y)
%o119.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 239, i64 %id
store half %r119.1, ptr addrspace(1) %o119.1
%r120.0 = call half @llvm.fmuladd(half %x, half 0.0, half %x)
%o120.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 240, i64 %id
store half %r120.0, ptr addrspace(1) %o120.0
%r120.1 = call half @llvm.fmuladd(half %x, half %c0, half %x)
%o120.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 241, i64 %id
store half %r120.1, ptr addrspace(1) %o120.1
%r121.0 = call half @llvm.fmuladd(half 0.0, half %x, half %x)
%o121.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 242, i64 %id
store half %r121.0, ptr addrspace(1) %o121.0
%r121.1 = call half @llvm.fmuladd(half %c0, half %x, half %x)
%o121.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 243, i64 %id
store half %r121.1, ptr addrspace(1) %o121.1
%r122.0 = call half @llvm.fmuladd(half %x, half -0.0, half %x)
%o122.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 244, i64 %id
store half %r122.0, ptr addrspace(1) %o122.0
%r122.1 = call half @llvm.fmuladd(half %x, half %c1, half %x)
%o122.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 245, i64 %id
store half %r122.1, ptr addrspace(1) %o122.1
%r123.0 = call half @llvm.fmuladd(half -0.0, half %x, half %x)
%o123.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 246, i64 %id
store half %r123.0, ptr addrspace(1) %o123.0
%r123.1 = call half @llvm.fmuladd(half %c1, half %x, half %x)
%o123.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 247, i64 %id
store half %r123.1, ptr addrspace(1) %o123.1
%r124.0 = call half @llvm.fmuladd(half %x, half 1.0, half %x)
%o124.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 248, i64 %id
store half %r124.0, ptr addrspace(1) %o124.0
%r124.1 = call half @llvm.fmuladd(half %x, half %c2, half %x)
%o124.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 249, i64 %id
store half %r124.1, ptr addrspace(1) %o124.1
%r125.0 = call half @llvm.fmuladd(half 1.0, half %x, half %x)
%o125.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 250, i64 %id
store half %r125.0, ptr addrspace(1) %o125.0
%r125.1 = call half @llvm.fmuladd(half %c2, half %x, half %x)
%o125.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 251, i64 %id
store half %r125.1, ptr addrspace(1) %o125.1
%r126.0 = call half @llvm.fmuladd(half %x, half -1.0, half %x)
%o126.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 252, i64 %id
store half %r126.0, ptr addrspace(1) %o126.0
%r126.1 = call half @llvm.fmuladd(half %x, half %c3, half %x)
%o126.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 253, i64 %id
store half %r126.1, ptr addrspace(1) %o126.1
%r127.0 = call half @llvm.fmuladd(half -1.0, half %x, half %x)
%o127.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 254, i64 %id
store half %r127.0, ptr addrspace(1) %o127.0
%r127.1 = call half @llvm.fmuladd(half %c3, half %x, half %x)
%o127.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 255, i64 %id
store half %r127.1, ptr addrspace(1) %o127.1
%r128.0 = call half @llvm.fmuladd(half %x, half 2.0, half %x)
%o128.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 256, i64 %id
store half %r128.0, ptr addrspace(1) %o128.0
%r128.1 = call half @llvm.fmuladd(half %x, half %c4, half %x)
%o128.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 257, i64 %id
store half %r128.1, ptr addrspace(1) %o128.1
%r129.0 = call half @llvm.fmuladd(half 2.0, half %x, half %x)
%o129.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 258, i64 %id
store half %r129.0, ptr addrspace(1) %o129.0
%r129.1 = call half @llvm.fmuladd(half %c4, half %x, half %x)
%o129.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 259, i64 %id
store half %r129.1, ptr addrspace(1) %o129.1
%r130.0 = call half @llvm.fmuladd(half %x, half 0x7FF0000000000000, half %x)
%o130.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 260, i64 %id
store half %r130.0, ptr addrspace(1) %o130.0
%r130.1 = call half @llvm.fmuladd(half %x, half %c5, half %x)
%o130.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 261, i64 %id
store half %r130.1, ptr addrspace(1) %o130.1
%r131.0 = call half @llvm.fmuladd(half 0x7FF0000000000000, half %x, half %x)
%o131.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 262, i64 %id
store half %r131.0, ptr addrspace(1) %o131.0
%r131.1 = call half @llvm.fmuladd(half %c5, half %x, half %x)
%o131.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 263, i64 %id
store half %r131.1, ptr addrspace(1) %o131.1
%r132.0 = call half @llvm.fmuladd(half %x, half 0x7FF8000000000000, half %x)
%o132.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 264, i64 %id
store half %r132.0, ptr addrspace(1) %o132.0
%r132.1 = call half @llvm.fmuladd(half %x, half %c6, half %x)
%o132.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 265, i64 %id
store half %r132.1, ptr addrspace(1) %o132.1
%r133.0 = call half @llvm.fmuladd(half 0x7FF8000000000000, half %x, half %x)
%o133.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 266, i64 %id
store half %r133.0, ptr addrspace(1) %o133.0
%r133.1 = call half @llvm.fmuladd(half %c6, half %x, half %x)
%o133.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 267, i64 %id
store half %r133.1, ptr addrspace(1) %o133.1
%r134.0 = call half @llvm.fmuladd(half %x, half %x, half %x)
%o134.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 268, i64 %id
store half %r134.0, ptr addrspace(1) %o134.0
%r134.1 = call half @llvm.fmuladd(half %x, half %y, half %x)
%o134.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 269, i64 %id
store half %r134.1, ptr addrspace(1) %o134.1
%r135.0 = call half @llvm.fmuladd(half %x, half %x, half 0.0)
%o135.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 270, i64 %id
store half %r135.0, ptr addrspace(1) %o135.0
%r135.1 = call half @llvm.fmuladd(half %x, half %x, half %c0)
%o135.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 271, i64 %id
store half %r135.1, ptr addrspace(1) %o135.1
%r136.0 = call half @llvm.fmuladd(half 0.0, half %x, half %x)
%o136.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 272, i64 %id
store half %r136.0, ptr addrspace(1) %o136.0
%r136.1 = call half @llvm.fmuladd(half %c0, half %x, half %x)
%o136.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 273, i64 %id
store half %r136.1, ptr addrspace(1) %o136.1
%r137.0 = call half @llvm.fmuladd(half %x, half %x, half -0.0)
%o137.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 274, i64 %id
store half %r137.0, ptr addrspace(1) %o137.0
%r137.1 = call half @llvm.fmuladd(half %x, half %x, half %c1)
%o137.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 275, i64 %id
store half %r137.1, ptr addrspace(1) %o137.1
%r138.0 = call half @llvm.fmuladd(half -0.0, half %x, half %x)
%o138.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 276, i64 %id
store half %r138.0, ptr addrspace(1) %o138.0
%r138.1 = call half @llvm.fmuladd(half %c1, half %x, half %x)
%o138.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 277, i64 %id
store half %r138.1, ptr addrspace(1) %o138.1
%r139.0 = call half @llvm.fmuladd(half %x, half %x, half 1.0)
%o139.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 278, i64 %id
store half %r139.0, ptr addrspace(1) %o139.0
%r139.1 = call half @llvm.fmuladd(half %x, half %x, half %c2)
%o139.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 279, i64 %id
store half %r139.1, ptr addrspace(1) %o139.1
%r140.0 = call half @llvm.fmuladd(half 1.0, half %x, half %x)
%o140.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 280, i64 %id
store half %r140.0, ptr addrspace(1) %o140.0
%r140.1 = call half @llvm.fmuladd(half %c2, half %x, half %x)
%o140.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 281, i64 %id
store half %r140.1, ptr addrspace(1) %o140.1
%r141.0 = call half @llvm.fmuladd(half %x, half %x, half -1.0)
%o141.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 282, i64 %id
store half %r141.0, ptr addrspace(1) %o141.0
%r141.1 = call half @llvm.fmuladd(half %x, half %x, half %c3)
%o141.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 283, i64 %id
store half %r141.1, ptr addrspace(1) %o141.1
%r142.0 = call half @llvm.fmuladd(half -1.0, half %x, half %x)
%o142.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 284, i64 %id
store half %r142.0, ptr addrspace(1) %o142.0
%r142.1 = call half @llvm.fmuladd(half %c3, half %x, half %x)
%o142.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 285, i64 %id
store half %r142.1, ptr addrspace(1) %o142.1
%r143.0 = call half @llvm.fmuladd(half %x, half %x, half 2.0)
%o143.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 286, i64 %id
store half %r143.0, ptr addrspace(1) %o143.0
%r143.1 = call half @llvm.fmuladd(half %x, half %x, half %c4)
%o143.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 287, i64 %id
store half %r143.1, ptr addrspace(1) %o143.1
%r144.0 = call half @llvm.fmuladd(half 2.0, half %x, half %x)
%o144.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 288, i64 %id
store half %r144.0, ptr addrspace(1) %o144.0
%r144.1 = call half @llvm.fmuladd(half %c4, half %x, half %x)
%o144.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 289, i64 %id
store half %r144.1, ptr addrspace(1) %o144.1
%r145.0 = call half @llvm.fmuladd(half %x, half %x, half 0x7FF0000000000000)
%o145.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 290, i64 %id
store half %r145.0, ptr addrspace(1) %o145.0
%r145.1 = call half @llvm.fmuladd(half %x, half %x, half %c5)
%o145.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 291, i64 %id
store half %r145.1, ptr addrspace(1) %o145.1
%r146.0 = call half @llvm.fmuladd(half 0x7FF0000000000000, half %x, half %x)
%o146.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 292, i64 %id
store half %r146.0, ptr addrspace(1) %o146.0
%r146.1 = call half @llvm.fmuladd(half %c5, half %x, half %x)
%o146.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 293, i64 %id
store half %r146.1, ptr addrspace(1) %o146.1
%r147.0 = call half @llvm.fmuladd(half %x, half %x, half 0x7FF8000000000000)
%o147.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 294, i64 %id
store half %r147.0, ptr addrspace(1) %o147.0
%r147.1 = call half @llvm.fmuladd(half %x, half %x, half %c6)
%o147.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 295, i64 %id
store half %r147.1, ptr addrspace(1) %o147.1
%r148.0 = call half @llvm.fmuladd(half 0x7FF8000000000000, half %x, half %x)
%o148.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 296, i64 %id
store half %r148.0, ptr addrspace(1) %o148.0
%r148.1 = call half @llvm.fmuladd(half %c6, half %x, half %x)
%o148.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 297, i64 %id
store half %r148.1, ptr addrspace(1) %o148.1
%r149.0 = call half @llvm.fmuladd(half %x, half %x, half %x)
%o149.0 = getelementptr [7 x half], ptr addrspace(1) %o, i64 298, i64 %id
store half %r149.0, ptr addrspace(1) %o149.0
%r149.1 = call half @llvm.fmuladd(half %x, half %x, half %y)
%o149.1 = getelementptr [7 x half], ptr addrspace(1) %o, i64 299, i64 %id
store half %r149.1, ptr addrspace(1) %o149.1
ret void}
declare i64 @_Z13get_global_idj(i32)