//! The analyses of control flow, without a database.

use lowerdb_analysis::{Cycles, PostDominators, Regions, Subject, Uniformity};
use lowerdb_ir::{Cfg, Dominators};
use lowerdb_transform::FlowAnalyses;

pub(crate) struct Analyses {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub cycles: Cycles,
    pub regions: Regions,
    pub uniformity: Uniformity,
}

impl Analyses {
    pub(crate) fn of(subject: Subject) -> Self {
        let cfg = Cfg::of(&subject.function.body);
        let dominators = Dominators::of(&cfg);
        let cycles = Cycles::of(&cfg, &dominators);
        let regions = Regions::of(&cfg, &dominators, &PostDominators::of(&cfg, &subject.function.body.layout));
        let uniformity = Uniformity::of(subject, &cfg, &dominators, &cycles);
        Self { cfg, dominators, cycles, regions, uniformity }
    }
}

impl FlowAnalyses for Analyses {
    fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    fn dominators(&self) -> &Dominators {
        &self.dominators
    }

    fn cycles(&self) -> &Cycles {
        &self.cycles
    }

    fn regions(&self) -> &Regions {
        &self.regions
    }

    fn uniformity(&self) -> &Uniformity {
        &self.uniformity
    }
}
