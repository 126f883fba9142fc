//! Files that no LLVM at hand would write: of other versions, past a limit, or with numbers that are lies.

use expect_test::expect;

use crate::support::decode;
use crate::support::llvm::assemble;

const MODULE: u64 = 8;
const IDENTIFICATION: u64 = 13;
const TYPES: u64 = 17;
const UNKNOWN: u64 = 99;
/// Of the number before each entry of a block.
const ID_BITS: u32 = 2;

#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(mut self, value: u64, width: u32) -> Self {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
        self
    }

    fn variable(self, value: u64, width: u32) -> Self {
        match value >> (width - 1) {
            0 => self.fixed(value, width),
            rest => self.fixed(value | 1 << (width - 1), width).variable(rest, width),
        }
    }

    fn aligned(mut self) -> Self {
        self.0.resize(self.0.len().next_multiple_of(32), false);
        self
    }

    /// The start of a record that claims so many fields.
    fn claim(self, code: u64, count: u64) -> Self {
        self.fixed(3, ID_BITS).variable(code, 6).variable(count, 6)
    }

    fn record(self, code: u64, fields: &[u64]) -> Self {
        fields.iter().fold(self.claim(code, fields.len() as u64), |bits, &field| bits.variable(field, 6))
    }

    fn block(self, id: u64, content: Self) -> Self {
        let content = content.fixed(0, ID_BITS).aligned().0;
        let head = self.fixed(1, ID_BITS).variable(id, 8).variable(ID_BITS.into(), 4).aligned();
        Self([head.fixed(content.len() as u64 / 32, 32).0, content].concat())
    }

    fn file(self) -> Vec<u8> {
        let bytes = self.0.chunks(8).map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit)));
        b"BC\xc0\xde".iter().copied().chain(bytes).collect()
    }
}

fn bits() -> Bits {
    Bits::default()
}

fn written_by(writer: &str, epoch: u64) -> Bits {
    let name: Vec<_> = writer.bytes().map(u64::from).collect();
    bits().block(IDENTIFICATION, bits().record(1, &name).record(2, &[epoch]))
}

fn module(content: Bits) -> Vec<u8> {
    written_by("LLVM22.1.0", 0).block(MODULE, content).file()
}

fn verdicts(files: impl IntoIterator<Item = Vec<u8>>) -> String {
    files.into_iter().map(|file| decode(&file).err().unwrap_or("read".into()) + "\n").collect()
}

#[test]
fn versions() {
    let writers = [("LLVM3.8.0", 0), ("LLVM22.1.0", 0), ("APPLE_1_1700", 0), ("LLVM23.0.0git", 0), ("\x1b[2J", 1)];
    let mut files: Vec<_> = writers.map(|(name, epoch)| written_by(name, epoch).block(MODULE, bits()).file()).into();
    files.push(bits().block(MODULE, bits()).file());
    files.push(written_by("LLVM22.1.0", 0).block(MODULE, bits()).block(MODULE, bits()).file());
    expect![[r#"
        read
        read
        read
        this bitcode was written by "LLVM23.0.0git", and lowerdb reads that of LLVM 3.8 to 22; have the front end write text
        this bitcode was written by "\1B[2J", and lowerdb reads that of LLVM 3.8 to 22; have the front end write text
        this bitcode was written by LLVM 3.7 or older, and lowerdb reads that of LLVM 3.8 to 22; have the front end write text
        this bitcode holds 2 modules, and lowerdb reads one to a file
    "#]].assert_eq(&verdicts(files));
}

#[test]
fn the_wrapper_may_have_bytes_around_its_module() {
    let bitcode = assemble("@g = global i8 7");
    let wrapped = |offset: u32, size: usize| {
        let head = [0x0b17_c0de, 0, offset, size as u32, 7, 0].map(u32::to_le_bytes).concat();
        decode(&[&head, &bitcode, &b"padding"[..]].concat())
    };
    assert_eq!(wrapped(24, bitcode.len()), Ok(decode(&bitcode).unwrap()));
    for (offset, size) in [(20, bitcode.len()), (24, bitcode.len() + 8), (u32::MAX, usize::MAX)] {
        assert!(wrapped(offset, size).unwrap_err().contains("its wrapper does not enclose a module"));
    }
}

#[test]
fn no_number_is_trusted() {
    const TYPE_COUNT: u64 = 1;
    const INTEGER: u64 = 7;
    const ARRAY: u64 = 11;
    const STRUCT: u64 = 18;
    let types = |table: Bits| module(bits().block(TYPES, table));
    let byte = || bits().record(INTEGER, &[8]);
    let files = [
        module(bits().claim(2, 1 << 40)),
        types(bits().record(INTEGER, &[1 << 24])),
        types(byte().record(ARRAY, &[1, 1 << 50])),
        types(byte().record(ARRAY, &[1, 1])),
        types((0..2000).fold(byte(), |table, inner| table.record(ARRAY, &[1, inner]))),
        types((0..64).fold(byte(), |table, inner| table.record(STRUCT, &[0, inner, inner]))),
    ];
    expect![[r#"
        the bitcode is damaged at byte 40: a record is longer than its block
        an integer is wider than the limit of 8388608 bits
        the bitcode is damaged: there is no type 1125899906842624
        the bitcode is damaged at byte 50: a type contains itself
        a type nests deeper than the limit of 1024 levels
        a type is longer than the limit of 16 MiB
    "#]]
    .assert_eq(&verdicts(files));

    let promises_many = types(bits().record(TYPE_COUNT, &[1 << 60]).record(INTEGER, &[8]));
    let nests_deeply = module((0..2000).fold(bits(), |inner, _| bits().block(UNKNOWN, inner)));
    assert_eq!(verdicts([promises_many, nests_deeply]), "read\nread\n");
}

/// Bitcode holds the type once, and text in each load.
#[test]
fn a_small_file_cannot_stand_for_any_amount_of_text() {
    let doubled: String = (1..12).map(|it| format!("%t{it} = type [1 x {{ %t{0}, %t{0} }}]\n", it - 1)).collect();
    let loads = |count| {
        let body = "load %t11, ptr %p\n".repeat(count);
        assemble(&format!("%t0 = type i8\n{doubled} define void @f(ptr %p) {{ {body} ret void }}"))
    };
    assert!(decode(&loads(100)).unwrap().len() > 2 << 20);
    assert!(decode(&loads(2000)).unwrap_err().contains("the limit of 1024 times its size"));
}
