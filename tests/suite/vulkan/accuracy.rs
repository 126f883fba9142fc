//! Each function of the math library is within OpenCL's bound of what the host's C library gives in `long double`.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use fastrand::Rng;

use super::compile;
use crate::support::process::run;
use crate::support::rounds;
use crate::support::vulkan::Bench;

/// The call on `x`, `y` and the integer `n`; the same in C, or nothing for that call with `l` after its name; and the
/// most units in the last place. `s` and `i` take a second result.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &str, f64)] = &[
    ("acos(x)", "", 4.0), ("acosh(x)", "", 4.0), ("acospi(x)", "acosl(x) / PI", 5.0),
    ("asin(x)", "", 4.0), ("asinh(x)", "", 4.0), ("asinpi(x)", "asinl(x) / PI", 5.0),
    ("atan(x)", "", 5.0), ("atanh(x)", "", 5.0), ("atanpi(x)", "atanl(x) / PI", 5.0),
    ("atan2(x, y)", "", 6.0), ("atan2pi(x, y)", "atan2l(x, y) / PI", 6.0),
    ("cbrt(x)", "", 2.0), ("sqrt(x)", "", 3.0), ("rsqrt(x)", "1 / sqrtl(x)", 2.0), ("hypot(x, y)", "", 4.0),
    ("cos(x)", "", 4.0), ("sin(x)", "", 4.0), ("tan(x)", "", 5.0), ("(sincos(x, &s), s)", "cosl(x)", 4.0),
    ("cospi(x)", "cos_pi(x)", 4.0), ("sinpi(x)", "sin_pi(x)", 4.0), ("tanpi(x)", "sin_pi(x) / cos_pi(x)", 6.0),
    ("cosh(x)", "", 4.0), ("sinh(x)", "", 4.0), ("tanh(x)", "", 5.0),
    ("exp(x)", "", 3.0), ("exp2(x)", "", 3.0), ("exp10(x)", "powl(10, x)", 3.0), ("expm1(x)", "", 3.0),
    ("log(x)", "", 3.0), ("log2(x)", "", 3.0), ("log10(x)", "", 3.0), ("log1p(x)", "", 2.0),
    ("pow(x, y)", "", 16.0), ("powr(x, y)", "power(x, y)", 16.0), ("pown(x, n)", "powl(x, n)", 16.0),
    ("rootn(x, n)", "root(x, n)", 16.0),
    ("erf(x)", "", 16.0), ("erfc(x)", "", 16.0), ("tgamma(x)", "", 16.0),
    // OpenCL has no bound for this one. Near its zeros only the absolute error is small.
    ("fmax(fabs(lgamma(x)), (T)1)", "fmaxl(fabsl(lgammal(x)), 1)", 4.0),
    ("(lgamma_r(x, &i), isnan(x) ? 0 : i)", "isnan(x) || x <= 0 && x == floorl(x) ? 0 : copysignl(1, tgammal(x))", 0.0),
    ("x / y", "x / y", 2.5),
    ("fabs(fma(x, y, -x * y))", "fabsl(fmal(x, y, -((T)x * (T)y)))", 0.5), ("fdim(x, y)", "", 0.5),
    ("degrees(x)", "x * 180 / PI", 2.0), ("radians(x)", "x * PI / 180", 2.0),
    ("length((V)(x, y))", "isnan(x + y) && x != -y ? NAN : hypotl(x, y)", 3.0),
    ("ceil(x)", "", 0.0), ("floor(x)", "", 0.0), ("rint(x)", "", 0.0), ("round(x)", "", 0.0), ("trunc(x)", "", 0.0),
    ("fract(x, &s)", "isinf(x) || !x ? copysignl(0, x) : isnan(x) ? x : fminl(x - floorl(x), NEXT(1, 0))", 0.5),
    ("modf(x, &s)", "modfl(x, &s)", 0.0),
    ("maxmag(x, y) + 0", "(fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y)) + 0", 0.0),
    ("minmag(x, y) + 0", "(fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y)) + 0", 0.0),
];

/// These work on bits, so they are exact for subnormal numbers too.
#[rustfmt::skip]
const EXACT: &[(&str, &str)] = &[
    ("fmod(x, y)", ""), ("remainder(x, y)", ""), ("copysign(x, y)", ""), ("logb(x)", ""),
    ("nextafter(x, y)", "NEXT(x, y)"), ("ldexp(x, n)", "(T)ldexpl(x, n)"), ("frexp(x, &i)", "frexpl(x, &i)"),
    ("(frexp(x, &i), i)", "isfinite(x) ? (frexpl(x, &i), i) : 0"),
    ("ilogb(x)", "(T)(isnan(x) ? 2147483647 : !x ? -2147483647 - 1 : ilogbl(x))"),
    ("(remquo(x, y, &i), i % 8)", "isnan(remquol(x, y, &i)) ? 0 : i % 8"),
];

const REFERENCE: &str = "#include <math.h>
    #include <stdio.h>
    typedef long double L;
    #define PI 3.14159265358979323846264338327950288L
    L sin_pi(L x) {
      L near = roundl(x), sine = sinl(PI * (x - near));
      return near == x ? copysignl(0, x) + (x - x) * copysignl(1, x) : fmodl(near, 2) ? -sine : sine;
    }
    L cos_pi(L x) { return sin_pi(0.5L - fabsl(remainderl(x, 2))); }
    L power(L x, L y) {
      int has_no_limit = (!x || isinf(x)) && !y || x == 1 && isinf(y);
      return x < 0 || isnan(x) || isnan(y) || has_no_limit ? NAN : powl(fabsl(x), y);
    }
    L root(L x, int n) { return !n || x < 0 && n % 2 == 0 ? NAN : copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1); }
    typedef _Float16 half;
    #define next_float nextafterf
    #define next_double nextafter
    L next_half(L x, L y) {
      union { half value; short bits; } next = {x ? x : copysignl(0, y)};
      next.bits += x && (y > x) != (x > 0) ? -1 : 1;
      return x == y || isnan(y) ? y : isnan(x) ? x : next.value;
    }
    void put(L value) {
      double parts[2] = {value, value - (double)value};
      fwrite(parts, 8, 2, stdout);
    }";

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    digits: i32,
    least_normal: f64,
    greatest: f64,
}

impl Format {
    /// Whether its values pass through `float`.
    fn is_single(self) -> bool {
        self.name != "double"
    }

    fn rounded(self, value: f64) -> f64 {
        match self.name {
            "half" => half::f16::from_f64(value).into(),
            "float" => f64::from(value as f32),
            _ => value,
        }
    }

    fn any(self, random: &mut Rng) -> f64 {
        let (sign, unit) = (if random.bool() { 1.0 } else { -1.0 }, random.f64());
        self.rounded(match random.u8(..8) {
            0 | 1 if self.is_single() => f32::from_bits(random.u32(..)).into(),
            0 | 1 => f64::from_bits(random.u64(..)),
            2 => sign * unit,
            3 => sign * unit * 8.0,
            4 => sign * unit * self.greatest.ln() * 1.1,
            5 => sign * (unit * 60.0 - 40.0).exp2(),
            6 => f64::from(random.i32(-4..9)) / 2.0 + sign * (unit * -f64::from(self.digits)).exp2(),
            _ => (unit * 24.0).exp2().round() * std::f64::consts::FRAC_PI_2,
        })
    }

    fn inputs(self) -> Vec<[f64; 3]> {
        let sizes = [
            0.0,
            0.5,
            1.0,
            1.5,
            2.0,
            3.0,
            1e-25,
            1e18,
            self.least_normal,
            self.least_normal / 16.0,
            self.greatest,
            f64::INFINITY,
        ];
        let edges: Vec<_> =
            sizes.iter().flat_map(|&it| [it, -it]).chain([f64::NAN]).map(|it| self.rounded(it)).collect();
        let (counts, mut random) =
            ([0, 1, -1, 2, -2, 3, -3, 140, -140, 1060, -1060, i32::MAX, i32::MIN], Rng::with_seed(1));
        let pairs =
            edges.iter().flat_map(|&x| edges.iter().zip(counts.iter().cycle()).map(move |(&y, &n)| [x, y, n.into()]));
        // The double whose reduction by quarter turns cancels the most digits.
        let hardest = [self.rounded(6381956970095103.0 * 2f64.powi(797)), 1.0, 1.0];
        let others = (0..rounds(100) * 100).map(|_| {
            let (x, y, n) =
                (self.any(&mut random), self.any(&mut random), random.i32(..) >> random.u8(..32).max(random.u8(..32)));
            let limiting = self.rounded(self.greatest.ln() * (2.0 * random.f64() - 1.0) / x.abs().ln());
            [x, if random.u8(..4) == 0 { limiting } else { y }, n.into()]
        });
        pairs.chain([hardest]).chain(others).collect()
    }

    /// In units of the last place. A device may flush a subnormal result.
    fn error(self, found: f64, [high, low]: [f64; 2], is_exact: bool) -> f64 {
        let nearest = self.rounded(high);
        if high.is_nan()
            || found.is_nan()
            || nearest.is_infinite() && found.is_infinite()
            || high == 0.0 && found == 0.0
        {
            return if found.to_bits() == nearest.to_bits() || high.is_nan() && found.is_nan() {
                0.0
            } else {
                f64::INFINITY
            };
        }
        if !is_exact && high.abs() <= self.least_normal && found.abs() <= self.least_normal {
            return 0.0;
        }
        let binade = f64::from_bits(high.abs().clamp(self.least_normal, self.greatest).to_bits() & 0x7ff << 52);
        let (found, low) = (found.clamp(-self.greatest, self.greatest), if low.is_finite() { low } else { 0.0 });
        ((found - high - low) / binade).abs() * 2f64.powi(self.digits - 1)
    }
}

fn doubles(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect()
}

fn measure(format: Format) {
    let rows: Vec<_> = FUNCTIONS.iter().copied().chain(EXACT.iter().map(|&(call, host)| (call, host, 0.0))).collect();
    let (inputs, ty, (mut kernel, mut host)) = (format.inputs(), format.name, <(String, String)>::default());
    for (index, (call, reference, _)) in rows.iter().enumerate() {
        _ = writeln!(kernel, "out[{index}] = (T)({call});");
        _ = writeln!(
            host,
            "put({});",
            if reference.is_empty() { call.replacen('(', "l(", 1) } else { reference.to_string() }
        );
    }
    let (count, held) = (rows.len(), if format.is_single() { "float" } else { "double" });
    let bench = Bench::new(&compile(
        &format!(
            "#pragma OPENCL FP_CONTRACT OFF
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
            typedef {ty} T;
            typedef {ty}2 V;
            kernel void k(global {held} *all, global {held} *pairs, global int *counts) {{
              size_t id = get_global_id(0);
              {ty} x = pairs[2 * id], y = pairs[2 * id + 1], s;
              int n = counts[id], i;
              global {held} *out = all + {count} * id;
              {kernel}
            }}"
        ),
        "-O0",
    ));
    let stored =
        |&it: &f64| if format.is_single() { (it as f32).to_le_bytes().to_vec() } else { it.to_le_bytes().to_vec() };
    let write = |name: &str, bytes: Vec<u8>| fs::write(bench.0.path().join(name), bytes).unwrap();
    write("pairs", inputs.iter().flat_map(|it| &it[..2]).flat_map(stored).collect());
    write("counts", inputs.iter().flat_map(|it| (it[2] as i32).to_le_bytes()).collect());
    write("inputs", inputs.iter().flatten().flat_map(|it| it.to_le_bytes()).collect());
    let room = stored(&0.0).repeat(count * inputs.len());
    let (found, _) = bench.run_on(&room, &format!("--arg file:pairs --arg file:counts --global {}", inputs.len()));
    let singles = || found.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect();
    let found = if format.is_single() { singles() } else { doubles(&found) };

    let source = format!(
        "{REFERENCE}
        typedef {ty} T;
        #define NEXT next_{ty}
        int main(void) {{
          double given[3];
          while (fread(given, 8, 3, stdin)) {{
            L x = given[0], y = given[1], s;
            int n = given[2], i;
            {host}
          }}
        }}"
    );
    let program = bench.0.path().join("reference");
    run(Command::new(xtask::llvm_tool("clang")).args(["-xc", "-w", "-", "-lm", "-o"]).arg(&program), source).success();
    let expected =
        Command::new(program).stdin(fs::File::open(bench.0.path().join("inputs")).unwrap()).output().unwrap();
    let expected = doubles(&expected.stdout);
    assert_eq!(expected.len(), 2 * found.len());

    let mut failures = String::new();
    for (row, &(call, _, bound)) in rows.iter().enumerate() {
        let is_exact = row >= FUNCTIONS.len();
        let is_flushed = |it: &f64| !is_exact && *it != 0.0 && it.abs() < format.least_normal;
        let judged = inputs.iter().enumerate().filter(|(_, input)| !input[..2].iter().any(is_flushed));
        let errors = judged.map(|(index, input)| {
            let (found, at) = (found[index * count + row], 2 * (index * count + row));
            (format.error(found, [expected[at], expected[at + 1]], is_exact), input, found, expected[at])
        });
        let (error, input, found, expected) = errors.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
        println!("{ty} {call}: {error:.2}");
        // The reference has an error of its own.
        if error > bound * 1.002 {
            _ = writeln!(failures, "{call} on {input:?} gives {found:e}, not {expected:e}: {error:.2} units");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn halves() {
    measure(Format { name: "half", digits: 11, least_normal: 2f64.powi(-14), greatest: 65504.0 });
}

/// The product is just below 1, which a sum in `float` would lose, leaving a tie.
#[test]
fn fma_rounds_a_half_once() {
    let source =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half *x) { *x = fma(x[0], x[1], x[2]); }";
    let printed = Bench::new(&compile(source, "-O2")).run("--global 1 --arg f16[]:1.001,0.999,2050").success();
    assert!(printed.starts_with("arg0 = [2050.0, "), "{printed}");
}

#[test]
fn floats() {
    measure(Format { name: "float", digits: 24, least_normal: f32::MIN_POSITIVE.into(), greatest: f32::MAX.into() });
}

#[test]
fn doubles_too() {
    measure(Format { name: "double", digits: 53, least_normal: f64::MIN_POSITIVE, greatest: f64::MAX });
}

/// The driver learns of these constants only when it has inlined the call.
#[test]
fn an_operand_that_is_constant_gives_what_one_in_memory_gives() {
    for (ty, form) in [("half", "f16"), ("float", "f32"), ("double", "f64")] {
        let source = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
            typedef {ty} T;
            void apply(global T *out, T x, T y) {{
              out[0] = x + y, out[1] = x == y ? x * y : fmin(x, y), out[2] = x == y ? x - y : fmax(x, y);
              out[3] = x / y, out[4] = fma(x, y, x), out[5] = fmod(x, y);
            }}
            #define BOTH(C) apply(known, x, C), apply(known + 6, C, x), known += 12;
            kernel void k(global T *known, global T *loaded, volatile global T *values) {{
              T x = values[get_global_id(0)];
              known += 84 * get_global_id(0), loaded += 84 * get_global_id(0);
              BOTH(0) BOTH(-0.0f) BOTH(1) BOTH(-1) BOTH(2) BOTH(INFINITY) BOTH(NAN)
              for (int i = 0; i < 7; i++) apply(loaded + 12 * i, x, values[i]), apply(loaded + 12 * i + 6, values[i], x);
            }}"
        );
        let arguments = format!("--arg {form}[588] --arg {form}[588] --arg {form}[]:0,-0,1,-1,2,inf,nan");
        let printed = Bench::new(&compile(&source, "-O0")).run(&format!("--global 7 {arguments}")).success();
        let lists: Vec<_> = printed.lines().map(|line| line.split_once(" = ").unwrap().1).collect();
        assert!(lists[0] == lists[1] && lists[0].contains("-inf"), "{printed}");
    }
}
