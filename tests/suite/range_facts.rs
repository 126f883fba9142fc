//! How sharp the facts are. A line of a body that ends in `; LOW HIGH` states its value's range, and `; none` that
//! nothing is known.

use std::collections::BTreeMap;

use lowerdb::Options;

use crate::support::{NVPTX, load};

#[track_caller]
fn check(body: &str) {
    let text = format!(
        "{NVPTX}define ptx_kernel void @k(i32 %any, i8 range(i8 -3, 4) %small, i1 %c, ptr %p) \"nvvm.reqntid\"=\"64\" {{
         entry: %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n{body}\nret void }}
         declare range(i32 1, 10) i32 @declared()"
    );
    let (db, module) = load(&text, Options::default());
    let report = db.ranges(module, Some("k")).unwrap().remove(0);
    let unsigned = report.ranges.iter().map(|it| (&*it.value, format!("{} {}", it.low, it.high)));
    let signed = report.signed_ranges.iter().map(|it| (&*it.value, format!("{} {}", it.low, it.high)));
    let found: BTreeMap<_, _> = unsigned.chain(signed).collect();
    let stated: Vec<_> = body.lines().filter_map(|line| line.trim().split_once(" ; ")).collect();
    assert!(!stated.is_empty());
    for (line, expected) in stated {
        assert_eq!(found.get(line.split(' ').next().unwrap()).map_or("none", String::as_str), expected, "{line}");
    }
}

#[test]
fn hardware_limits_hold_without_launch_bounds() {
    check(
        "%block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() ; 0 2147483647
         %rows = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y() ; 1 65536
         %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid() ; 0 32
         %warp = call i32 @llvm.nvvm.read.ptx.sreg.warpsize() ; 32 33
         %clock = call i32 @llvm.nvvm.read.ptx.sreg.clock() ; none",
    );
}

#[test]
fn what_the_source_states() {
    check(
        "%declared = call i32 @declared() ; 1 10
         %both = call range(i32 5, 50) i32 @declared() ; 5 10
         %loaded = load i32, ptr %p, !range !{i32 2, i32 4, i32 8, i32 12} ; 2 12
         %plain = load i32, ptr %p ; none",
    );
}

#[test]
fn arithmetic() {
    check(
        "%add = add i32 %id, 10 ; 10 74
         %below = sub i32 %id, 10 ; -10 54
         %promised = sub nuw i32 %id, 10 ; 0 54
         %mul = mul i32 %id, %add ; 0 4600
         %overflows = mul i32 %id, 100000000 ; none
         %shl = shl i32 %id, 2 ; 0 253
         %lshr = lshr i32 %any, 28 ; 0 16
         %ashr = ashr i32 %below, 1 ; -5 27
         %udiv = udiv i32 %id, 8 ; 0 8
         %urem = urem i32 %any, %add ; 0 73
         %srem = srem i32 %any, 4 ; -3 4
         %and = and i32 %any, 15 ; 0 16
         %xor = xor i32 %id, 1 ; 0 64
         %always = icmp ult i32 %id, 64 ; 1 2
         %never = icmp slt i32 %below, -10 ; 0 1
         %sometimes = icmp ult i32 %id, 63 ; none",
    );
}

#[test]
fn casts_and_intrinsics() {
    check(
        "%wide = zext i32 %any to i64 ; 0 4294967296
         %signed = sext i8 %small to i128 ; -3 4
         %unsigned = zext i8 %small to i32 ; 0 256
         %fits = trunc i32 %id to i8 ; 0 64
         %cut = trunc i32 %id to i4 ; none
         %min = call i32 @llvm.umin.i32(i32 %any, i32 %id) ; 0 64
         %max = call i8 @llvm.smax.i8(i8 %small, i8 1) ; 1 4
         %abs = call i8 @llvm.abs.i8(i8 %small, i1 false) ; 0 4
         %ones = call i32 @llvm.ctpop.i32(i32 %any) ; 0 33",
    );
}

#[test]
fn selects_and_phis_follow_their_conditions() {
    check(
        "%either = select i1 %c, i32 %id, i32 100 ; 0 101
         %low = icmp ult i32 %id, 16
         %clamped = select i1 %low, i32 %id, i32 15 ; 0 16
         br i1 %low, label %then, label %else
         then:
         %inside = add i32 %id, 100 ; 100 116
         br label %join
         else:
         %outside = sub i32 %id, 16 ; 0 48
         br label %join
         join:
         %merged = phi i32 [ %inside, %then ], [ %outside, %else ] ; 0 116
         %after = add i32 %id, 1 ; 1 65",
    );
}

#[test]
fn loops() {
    check(
        "br label %loop
         loop:
         %counted = phi i32 [ 0, %entry ], [ %next, %loop ] ; 0 1000
         %free = phi i32 [ 0, %entry ], [ %grown, %loop ] ; none
         %next = add i32 %counted, 1 ; 1 1001
         %grown = add i32 %free, 3
         %more = icmp ult i32 %next, 1000
         br i1 %more, label %loop, label %done
         done:",
    );
}

#[test]
fn poison_and_undef_are_not_trusted() {
    check(
        "%safe = freeze i32 %id ; 0 64
         %maybe_poison = add nuw i32 %any, 100 ; 100 4294967296
         %frozen = freeze i32 %maybe_poison ; none
         %test = icmp ult i32 %any, 8
         %maybe_undef = select i1 %test, i32 %any, i32 0 ; none
         %with_undef = select i1 %c, i32 %id, i32 undef ; none
         %with_poison = select i1 %c, i32 %id, i32 poison ; 0 64",
    );
}
