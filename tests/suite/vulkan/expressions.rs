//! Seeded random expressions on floats give the host's bits, so the driver has simplified none of them.

use fastrand::Rng;

use super::compile;
use crate::support::opencl::words;
use crate::support::rounds;
use crate::support::vulkan::Bench;

const INPUTS: [f32; 10] = [0.0, -0.0, 1.0, -0.5, 0.1, 3.0, -16777215.0, 1e4, f32::INFINITY, f32::NAN];
const CONSTANTS: [f32; 7] = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0];
/// So many are compiled as one kernel.
const BATCH: usize = 300;

type Operation = (&'static str, fn(f32, f32) -> f32);

/// OpenCL leaves open which of two zeros is the less, and the integer of what is out of range.
const OPERATIONS: [Operation; 20] = [
    ("a + b", |a, b| a + b),
    ("a - b", |a, b| a - b),
    ("a * b", |a, b| a * b),
    ("a / b", |a, b| a / b),
    ("-a", |a, _| -a),
    ("fabs(a)", |a, _| a.abs()),
    ("sqrt(a)", |a, _| a.sqrt()),
    ("floor(a)", |a, _| a.floor()),
    ("trunc(a)", |a, _| a.trunc()),
    ("fma(a, b, a)", |a, b| a.mul_add(b, a)),
    ("a == b ? a : fmin(a, b)", |a, b| if a == b { a } else { a.min(b) }),
    ("a == b ? b : fmax(a, b)", |a, b| if a == b { b } else { a.max(b) }),
    ("a < b ? a : b", |a, b| if a < b { a } else { b }),
    ("!(a <= b) ? a : b", |a, b| if a <= b { b } else { a }),
    ("a == b ? a : b", |a, b| if a == b { a } else { b }),
    ("a != b", |a, b| f32::from(a != b)),
    ("a >= 0 ? a : -a", |a, _| if a >= 0.0 { a } else { -a }),
    ("isnan(a) ? b : a", |a, b| if a.is_nan() { b } else { a }),
    ("fabs(a) < 1e9f ? (int)a : b", |a, b| if a.abs() < 1e9 { a as i32 as f32 } else { b }),
    ("(double)a * b", |a, b| (f64::from(a) * f64::from(b)) as f32),
];

/// Its text, and its value for each pair of inputs. That is `None` once it has been subnormal.
fn expression(depth: u32, random: &mut Rng) -> (String, Vec<Option<f32>>) {
    let pairs = INPUTS.iter().flat_map(|&x| INPUTS.map(|y| [x, y]));
    if depth == 0 || random.u8(..6) == 0 {
        let (leaf, constant) = (random.usize(..3), *random.choice(&CONSTANTS).unwrap());
        let text = ["x", "y"].get(leaf).map_or(format!("{constant:?}f"), |name| name.to_string());
        return (text, pairs.map(|pair| pair.get(leaf).copied().or(Some(constant))).collect());
    }
    let (number, left) = (random.usize(..OPERATIONS.len()), expression(depth - 1, random));
    let right = if random.u8(..8) == 0 { left.clone() } else { expression(depth - 1, random) };
    let value =
        |(a, b): (&Option<f32>, &Option<f32>)| Some(OPERATIONS[number].1((*a)?, (*b)?)).filter(|it| !it.is_subnormal());
    (format!("f{number}({}, {})", left.0, right.0), left.1.iter().zip(&right.1).map(value).collect())
}

#[test]
fn any_expression_gives_the_bits_of_the_host() {
    let define =
        |(number, (body, _)): (usize, &Operation)| format!("float f{number}(float a, float b) {{ return {body}; }}\n");
    let (functions, items): (String, _) = (OPERATIONS.iter().enumerate().map(define).collect(), INPUTS.len().pow(2));
    let all: Vec<_> = (0..rounds(600)).map(|seed| expression(2 + seed as u32 % 2, &mut Rng::with_seed(seed))).collect();
    for batch in all.chunks(BATCH) {
        let rows: String =
            (1..).zip(batch).map(|(row, (text, _))| format!("own[{}] = {text};\n", row * items)).collect();
        let source = format!(
            "{functions}kernel void k(global float *all) {{
              global float *own = all + get_global_id(0);
              float x = all[get_global_id(0) / {0}], y = all[get_global_id(0) % {0}];
              {rows}
            }}",
            INPUTS.len()
        );
        let memory: Vec<_> =
            INPUTS.iter().cycle().take(items * (1 + batch.len())).flat_map(|it| it.to_le_bytes()).collect();
        let found = words(&Bench::new(&compile(&source, "-O0 -w")).run_on(&memory, &format!("--global {items}")).0);
        for ((text, expected), found) in batch.iter().zip(found.chunks(items).skip(1)) {
            for (item, (expected, found)) in expected.iter().zip(found.iter().map(|&it| f32::from_bits(it))).enumerate()
            {
                let is_right =
                    expected.is_none_or(|it| it.to_bits() == found.to_bits() || it.is_nan() && found.is_nan());
                assert!(
                    is_right,
                    "{text} of {:?} is {found:?}, not {expected:?}",
                    [item / 10, item % 10].map(|it| INPUTS[it])
                );
            }
        }
    }
}
