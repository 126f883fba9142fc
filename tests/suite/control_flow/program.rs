//! Random functions in SSA form on random graphs. Each block reports to `@emit`, so that a run leaves a trace.

use std::fmt::Write;

use cranelift_entity::EntityRef;
use fastrand::Rng;
use lowerdb_ir::{Block, Cfg, Dominators};

pub(super) const DECLARATIONS: &str = "declare void @emit(i32, i32) convergent
declare i32 @llvm.amdgcn.workitem.id.x()
!0 = !{!\"branch_weights\", i32 1, i32 9}
";

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub blocks: usize,
    /// How many blocks an edge may span.
    pub reach: usize,
    pub back_edge_rate: f32,
    pub thread_id_rate: f32,
    pub is_reducible: bool,
    /// With switches, repeated edges, several exits, traps, endless loops and dead blocks.
    pub is_wild: bool,
}

impl Style {
    pub(super) fn any(random: &mut Rng) -> Self {
        let blocks = *random.choice(&[6, 12, 24, 60]).unwrap();
        Self {
            blocks: random.usize(2..=blocks),
            reach: *random.choice(&[2, 3, 6, blocks]).unwrap(),
            back_edge_rate: *random.choice(&[0.0, 0.15, 0.4]).unwrap(),
            thread_id_rate: *random.choice(&[0.02, 0.1]).unwrap(),
            is_reducible: random.bool(),
            is_wild: random.u8(..3) > 0,
        }
    }

    /// What LLVM's structurizer takes without preparation.
    pub(super) fn tame(random: &mut Rng) -> Self {
        Self { is_reducible: true, is_wild: false, ..Self::any(random) }
    }
}

fn cfg(successors: &[Vec<usize>]) -> Cfg {
    let edges = successors.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
    Cfg::from_edges(
        Block::new(0),
        successors.len(),
        edges.map(|(from, to)| (Block::new(from), Block::new(to))).collect(),
    )
}

fn graph(style: Style, random: &mut Rng) -> Vec<Vec<usize>> {
    let (last, mut successors) = (style.blocks - 1, vec![Vec::new(); style.blocks]);
    for from in 0..last {
        let degree = match random.u8(..if style.is_wild { 20 } else { 16 }) {
            0..7 => 1,
            16 if from > 0 => 0,
            17 => random.usize(3..=style.reach + 3),
            _ => 2,
        };
        successors[from] = (0..degree).map(|_| last.min(from + random.usize(1..=style.reach))).collect();
        if degree > 0
            && !successors.iter().flatten().any(|&to| to == from + 1)
            && !(style.is_wild && random.u8(..8) == 0)
        {
            successors[from][0] = from + 1;
        }
    }
    if !style.is_wild {
        successors.iter_mut().for_each(Vec::dedup);
    }
    let dominators = Dominators::of(&cfg(&successors));
    for (from, targets) in successors.iter_mut().enumerate().skip(1) {
        let dominates = |&to: &usize| !style.is_reducible || dominators.dominates(Block::new(to), Block::new(from));
        let headers: Vec<_> = (1..=from).rev().filter(dominates).take(style.reach).collect();
        for _ in 0..2 {
            if random.f32() < style.back_edge_rate && (targets.len() == 1 || style.is_wild) {
                targets.push(*random.choice(&headers).unwrap());
            }
        }
        random.shuffle(targets);
    }
    successors
}

pub(super) fn function(name: &str, style: Style, random: &mut Rng) -> String {
    let successors = graph(style, random);
    let cfg = cfg(&successors);
    let dominators = Dominators::of(&cfg);
    let phi_counts: Vec<_> =
        (0..style.blocks).map(|it| random.usize(..=2 * cfg.predecessors(Block::new(it)).len().min(1))).collect();
    let is_bare: Vec<_> = (0..style.blocks).map(|it| it > 0 && phi_counts[it] == 0 && random.u8(..3) == 0).collect();
    // A value that is there at the end of a block, or with `past_own` false after its phis.
    let operand = |block: usize, past_own: bool, random: &mut Rng| {
        if random.f32() < style.thread_id_rate {
            return "%thread".to_owned();
        }
        let mut values = Vec::new();
        for it in std::iter::successors(Some(Block::new(block)), |&it| dominators.immediate(it)).map(Block::index) {
            values.extend((!is_bare[it] && (past_own || it != block)).then(|| format!("%v{it}")));
            values.extend((0..phi_counts[it]).map(|phi| format!("%p{it}.{phi}")));
        }
        values.extend(["%seed".to_owned(), random.u8(..).to_string()]);
        let nearest = random.usize(1..=values.len());
        values.swap_remove(random.usize(..nearest))
    };

    let mut blocks = Vec::new();
    for (block, targets) in successors.iter().enumerate() {
        let mut text = format!("b{block}:\n");
        if block == 0 {
            text += "  %thread = call i32 @llvm.amdgcn.workitem.id.x()\n";
        }
        for phi in 0..phi_counts[block] {
            let mut incoming = Vec::new();
            for edges in cfg.predecessors(Block::new(block)).chunk_by(|one, other| one == other) {
                let from = edges[0].index();
                incoming.extend(vec![format!("[ {}, %b{from} ]", operand(from, true, random)); edges.len()]);
            }
            _ = writeln!(text, "  %p{block}.{phi} = phi i32 {}", incoming.join(", "));
        }
        if !is_bare[block] {
            _ = writeln!(text, "  %m{block} = mul i32 {}, {}", operand(block, false, random), random.i32(..) | 1);
            _ = writeln!(text, "  %v{block} = add i32 %m{block}, {}", operand(block, false, random));
            _ = writeln!(text, "  call void @emit(i32 {block}, i32 %v{block})");
        }
        let value = operand(block, true, random);
        let weights = if random.u8(..8) == 0 { ", !prof !0" } else { "" };
        _ = match **targets {
            [] if block + 1 < style.blocks && random.bool() => writeln!(text, "  unreachable"),
            [] => writeln!(text, "  ret i32 {value}"),
            [only] => writeln!(text, "  br label %b{only}"),
            [yes, no] => {
                _ = writeln!(text, "  %h{block} = mul i32 {value}, {}", random.i32(..) | 1);
                writeln!(
                    text,
                    "  %c{block} = icmp slt i32 %h{block}, 0\n  br i1 %c{block}, label %b{yes}, label %b{no}{weights}"
                )
            }
            [default, ref cases @ ..] => {
                let (first, stride) = (random.i32(-3..3), random.i32(1..3));
                _ = writeln!(text, "  %h{block} = urem i32 {value}, {}", targets.len() as i32 * stride + 1);
                _ = writeln!(text, "  %c{block} = add i32 %h{block}, {}", first - 1);
                let cases =
                    cases.iter().zip(0..).map(|(to, index)| format!("i32 {}, label %b{to} ", first + index * stride));
                writeln!(text, "  switch i32 %c{block}, label %b{default} [ {}]", cases.collect::<String>())
            }
        };
        blocks.push(text);
    }
    if random.bool() {
        random.shuffle(&mut blocks[1..]);
    }
    format!("define i32 @{name}(i32 inreg %seed) {{\n{}}}\n", blocks.concat())
}
