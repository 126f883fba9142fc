//! A short, seeded run of what `cargo xtask fuzz` does at length.

#[path = "../../fuzz/readers/mod.rs"]
mod readers;

use std::panic::catch_unwind;

use fastrand::Rng;
use readers::READERS;

use crate::support::rounds;

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let [at, other] = [(); 2].map(|()| random.usize(..bytes.len()));
    let run = at..bytes.len().min(at + random.usize(1..=16));
    match random.u8(..8) {
        0..4 => bytes[at] ^= 1 << random.u8(..8),
        4 => bytes[at] = bytes[other],
        5 => bytes[run].fill(0xff),
        6 => drop(bytes.splice(other..other, bytes[run].to_vec())),
        _ => drop(bytes.drain(run)),
    }
}

fn fuzz(name: &str, usual_rounds: u64) {
    let reader = READERS.iter().find(|reader| reader.name == name).unwrap();
    let (seeds, mut taken) = ((reader.seeds)(), 0);
    for (number, seed) in seeds.iter().enumerate() {
        assert!((reader.read)(seed), "seed {number} is refused");
    }
    for round in 0..rounds(usual_rounds) {
        let mut random = Rng::with_seed(round);
        let mut bytes = random.choice(&seeds).unwrap().clone();
        (0..random.u8(1..=2)).for_each(|_| mutate(&mut bytes, &mut random));
        taken += u64::from(catch_unwind(|| (reader.read)(&bytes)).unwrap_or_else(|_| panic!("in round {round}")));
    }
    assert!(0 < taken && taken < rounds(usual_rounds), "{taken} were taken");
}

#[test]
fn text() {
    fuzz("text", 3000);
}

#[test]
fn bitcode() {
    fuzz("bitcode", 5000);
}

#[test]
fn cache() {
    fuzz("cache", 2000);
}

#[test]
fn launch_information() {
    fuzz("launch", 5000);
}
