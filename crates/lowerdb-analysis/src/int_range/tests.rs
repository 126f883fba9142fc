//! Every operation against its definition: for all ranges of three bits, and for seeded ones up to 128.

use lowerdb_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{IntRange, signed_limits, unsigned_max};

const FLAG_SETS: [Flags; 5] =
    [Flags::empty(), Flags::NUW, Flags::NSW, Flags::NUW.union(Flags::NSW), Flags::DISJOINT.union(Flags::NNEG)];

fn signed(bits: u32, value: u128) -> i128 {
    IntRange::full(bits).sign_extend(value)
}

/// `None` for poison or undefined behaviour.
fn evaluate(op: BinaryOp, flags: Flags, bits: u32, a: u128, b: u128) -> Option<u128> {
    let (max, (signed_min, signed_max), (x, y)) =
        (unsigned_max(bits), signed_limits(bits), (signed(bits, a), signed(bits, b)));
    let fits = |value: Option<i128>| value.filter(|value| (signed_min..=signed_max).contains(value));
    let flagged = |wrapped: u128, unsigned: Option<u128>, signed: Option<i128>| {
        let broken = flags.contains(Flags::NUW) && unsigned.is_none_or(|value| value > max)
            || flags.contains(Flags::NSW) && fits(signed).is_none();
        (!broken).then_some(wrapped)
    };
    let shift = (b < bits.into()).then_some(b as u32);
    let result = match op {
        BinaryOp::Add => flagged(a.wrapping_add(b), a.checked_add(b), x.checked_add(y)),
        BinaryOp::Sub => flagged(a.wrapping_sub(b), a.checked_sub(b), x.checked_sub(y)),
        BinaryOp::Mul => flagged(a.wrapping_mul(b), a.checked_mul(b), x.checked_mul(y)),
        BinaryOp::Shl => {
            let by = shift?;
            flagged(a << by, a.checked_mul(1 << by), Some(x << by).filter(|shifted| shifted >> by == x))
        }
        BinaryOp::LShr => Some(a >> shift?),
        BinaryOp::AShr => Some((x >> shift?) as u128),
        BinaryOp::UDiv => a.checked_div(b),
        BinaryOp::URem => a.checked_rem(b),
        BinaryOp::SDiv => fits(x.checked_div(y)).map(|value| value as u128),
        BinaryOp::SRem => fits(x.checked_div(y)).map(|_| (x % y) as u128),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => (!flags.contains(Flags::DISJOINT) || a & b == 0).then_some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        _ => None,
    };
    result.map(|value| value & max)
}

fn holds(predicate: IntPredicate, bits: u32, a: u128, b: u128) -> bool {
    let (x, y) = (signed(bits, a), signed(bits, b));
    match predicate {
        IntPredicate::Eq => a == b,
        IntPredicate::Ult => a < b,
        IntPredicate::Slt => x < y,
        IntPredicate::Ugt | IntPredicate::Sgt => holds(predicate.swapped(), bits, b, a),
        _ => !holds(predicate.negated(), bits, a, b),
    }
}

fn check_pair(left: IntRange, right: IntRange, values: &[(u128, u128)]) {
    let bits = left.bits;
    let expect = |range: Option<IntRange>, what: &dyn std::fmt::Debug, result: &dyn Fn(u128, u128) -> Option<u128>| {
        for &(a, b) in values {
            let covered = result(a, b).is_none_or(|value| range.is_some_and(|range| range.contains(value)));
            assert!(covered, "{what:?} of {a} in {left:?} and {b} in {right:?} is outside {range:?}");
        }
    };
    for (&op, flags) in BinaryOp::ALL.iter().flat_map(|op| FLAG_SETS.map(|flags| (op, flags & op.allowed_flags()))) {
        expect(left.binary(op, flags, right), &(op, flags), &|a, b| evaluate(op, flags, bits, a, b));
    }
    for &predicate in IntPredicate::ALL {
        let holds = |a, b| holds(predicate, bits, a, b);
        expect(Some(left.compare(predicate, right)), &predicate, &|a, b| Some(holds(a, b).into()));
        expect(left.satisfying(predicate, right), &predicate, &|a, b| holds(a, b).then_some(a));
        expect(left.choose(predicate, right), &predicate, &|a, b| Some(if holds(a, b) { a } else { b }));
    }
    expect(left.intersection(right), &"intersection", &|a, _| right.contains(a).then_some(a));
    for joined in [left.union(right), left.widened(left.union(right), &[2, 5])] {
        expect(Some(joined), &"union", &|a, _| Some(a));
        expect(Some(joined), &"union", &|_, b| Some(b));
    }
    expect(Some(left.absolute()), &"abs", &|a, _| Some(signed(bits, a).unsigned_abs()));
    expect(Some(left.count_ones()), &"ctpop", &|a, _| Some(a.count_ones().into()));
    expect(Some(left.leading_zeros()), &"ctlz", &|a, _| Some((a.leading_zeros() - (128 - bits)).into()));
    expect(Some(left.trailing_zeros()), &"cttz", &|a, _| Some(a.trailing_zeros().min(bits).into()));
    for flags in FLAG_SETS {
        let (narrow, wide) = (bits - bits / 3, (bits + 5).min(128));
        if narrow < bits {
            expect(left.cast(CastOp::Trunc, flags, narrow), &("trunc", flags), &|a, _| {
                let result = a & unsigned_max(narrow);
                let broken = flags.contains(Flags::NUW) && result != a
                    || flags.contains(Flags::NSW) && signed(narrow, result) != signed(bits, a);
                (!broken).then_some(result)
            });
        }
        let nonnegative = |a| !flags.contains(Flags::NNEG) || signed(bits, a) >= 0;
        expect(left.cast(CastOp::ZExt, flags, wide), &"zext", &|a, _| nonnegative(a).then_some(a));
        expect(left.cast(CastOp::SExt, flags, wide), &"sext", &|a, _| Some(signed(bits, a) as u128));
    }
}

#[test]
fn narrow_ranges_cover_every_result() {
    for bits in 1..=3 {
        let ranges: Vec<_> = (0..1 << (2 * bits)).map(|pair| IntRange::new(bits, pair >> bits, pair)).collect();
        let members = |range: IntRange| (0..1 << bits).filter(move |&value| range.contains(value));
        for (&left, &right) in ranges.iter().flat_map(|left| ranges.iter().map(move |right| (left, right))) {
            check_pair(
                left,
                right,
                &members(left).flat_map(|a| members(right).map(move |b| (a, b))).collect::<Vec<_>>(),
            );
        }
    }
}

/// Numbers near a power of two or its negation, where the mistakes are.
fn edgy() -> impl Strategy<Value = u128> {
    (0..128u32, -3..4i128, any::<bool>()).prop_map(|(power, near, negate)| {
        (1u128 << power).wrapping_add_signed(near).wrapping_mul(if negate { u128::MAX } else { 1 })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 5000, ..ProptestConfig::default() })]

    #[test]
    fn wide_ranges_cover_their_results(bits in prop::sample::select(vec![8, 64, 127, 128]), ends in [edgy(), edgy(), edgy(), edgy()]) {
        let (left, right) = (IntRange::new(bits, ends[0], ends[1]), IntRange::new(bits, ends[2], ends[3]));
        let samples = |range: IntRange| [0, 1, range.span() / 2, range.span()].map(|step| range.first.wrapping_add(step.min(range.span())) & unsigned_max(bits));
        check_pair(left, right, &samples(left).into_iter().flat_map(|a| samples(right).map(|b| (a, b))).collect::<Vec<_>>());
    }
}

#[test]
fn an_intersection_in_two_pieces_is_covered_by_one() {
    assert_eq!(IntRange::new(32, 30, 1).intersection(IntRange::new(32, 0, 31)), Some(IntRange::new(32, 0, 31)));
    assert_eq!(IntRange::new(32, 40, 50).intersection(IntRange::new(32, 0, 31)), None);
}
