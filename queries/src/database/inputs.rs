//! Sets a module's salsa inputs, and only those that differ: salsa's setters do not compare.
//!
//! A half-made edit can change the keys of many functions, as when a header that they call no longer parses. So a
//! bucket *keeps* its contents of the last version without errors alive, and mending finds their results again.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use lowerdb_ir::Digest;
use salsa::Setter;

use crate::graph::{self, Bucket, Contents, Graph, Whole};
use crate::settings::Settings;
use crate::sync::BUCKETS;
use crate::sync::{FunctionSource, Reach, Source};

/// After so many changes without a sound version, what is kept is let go.
const MAX_KEPT_CHANGES: usize = 100;

pub(crate) struct Inputs {
    whole: Whole,
    slots: Vec<Slot>,
    /// The buckets that keep something.
    keeping: Vec<usize>,
    kept_changes: usize,
    /// A [`Health`].
    health: AtomicU8,
}

/// An input, with its fields where worker threads can read them.
struct Slot {
    bucket: Bucket,
    current: Arc<Contents>,
    kept: Option<Arc<Contents>>,
    /// A [`Progress`].
    progress: AtomicU8,
}

/// What requests have shown of the current version.
#[derive(Clone, Copy)]
pub(super) enum Health {
    Unasked,
    Sound,
    Broken,
}

/// Which queries have been through a bucket's current functions. It only tells where threads are worth waking.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Changed,
    Checked,
    Lowered,
}

impl Inputs {
    pub(super) fn new(graph: &mut Graph) -> Self {
        let (whole, empty) = (Whole::new(graph, Vec::new(), None, Vec::new()), Arc::<Contents>::default());
        let buckets: Vec<_> = (0..BUCKETS).map(|_| Bucket::new(graph, whole, empty.clone(), None)).collect();
        let slot = |&bucket| Slot { bucket, current: empty.clone(), kept: None, progress: AtomicU8::default() };
        let slots = buckets.iter().map(slot).collect();
        whole.set_buckets(graph).to(buckets);
        Self { whole, slots, keeping: Vec::new(), kept_changes: 0, health: AtomicU8::default() }
    }

    pub(crate) fn bucket(&self, number: usize) -> Bucket {
        self.slots[number].bucket
    }

    pub(super) fn known(&self, bucket: usize, key: Digest) -> Option<Arc<FunctionSource>> {
        let Slot { current, kept, .. } = &self.slots[bucket];
        [current].into_iter().chain(kept).find_map(|contents| Some(contents.functions[contents.find(key)?].clone()))
    }

    pub(super) fn note_health(&self, health: Health) {
        self.health.fetch_max(health as u8, Ordering::Relaxed);
    }

    pub(super) fn has_reached(&self, bucket: usize, progress: Progress) -> bool {
        self.slots[bucket].progress.load(Ordering::Relaxed) >= progress as u8
    }

    pub(super) fn note_progress(&self, bucket: usize, progress: Progress) {
        self.slots[bucket].progress.fetch_max(progress as u8, Ordering::Relaxed);
    }

    pub(super) fn update(&mut self, graph: &mut Graph, source: &Source, settings: Settings, reach: Reach) {
        self.kept_changes += 1;
        let health = std::mem::replace(self.health.get_mut(), Health::Unasked as u8);
        if health == Health::Sound as u8 || self.kept_changes > MAX_KEPT_CHANGES {
            self.release(graph);
        }
        match reach {
            Reach::Nothing => {}
            // Nothing is kept, since mending is allowed to lower the function that was broken.
            Reach::OneFunction { bucket } => _ = self.slots[bucket].update(graph, source, settings, bucket),
            Reach::Module => self.update_all(graph, source, settings),
        }
    }

    fn update_all(&mut self, graph: &mut Graph, source: &Source, settings: Settings) {
        if *self.whole.exposed(graph) != source.exposed {
            self.whole.set_exposed(graph).to(source.exposed.clone());
        }
        if self.whole.target(graph) != settings.target {
            self.whole.set_target(graph).to(settings.target);
        }
        for (number, slot) in self.slots.iter_mut().enumerate() {
            let old = slot.update(graph, source, settings, number);
            if slot.kept.is_none() && old.as_ref().is_some_and(|old| !old.keys.is_empty()) {
                slot.keep(graph, old);
                self.keeping.push(number);
            }
        }
    }

    /// Leaves the inputs as new, and has salsa free all that came of them.
    pub(super) fn clear(&mut self, graph: &mut Graph) {
        self.release(graph);
        self.whole.set_exposed(graph).to(Vec::new());
        self.slots.iter_mut().for_each(|slot| _ = slot.set(graph, Arc::default()));
        self.slots.iter().for_each(|slot| graph::refresh(graph, slot.bucket));
    }

    fn release(&mut self, graph: &mut Graph) {
        self.keeping.drain(..).for_each(|number| self.slots[number].keep(graph, None));
        self.kept_changes = 0;
    }
}

impl Slot {
    /// Gives the old contents, if they differ.
    fn update(
        &mut self,
        graph: &mut Graph,
        source: &Source,
        settings: Settings,
        number: usize,
    ) -> Option<Arc<Contents>> {
        let keys: Vec<_> = source.bucket_functions(number).map(|function| function.key).collect();
        if keys == self.current.keys && (keys.is_empty() || settings == self.current.settings) {
            return None;
        }
        let functions = source.bucket_functions(number).map(|function| function.source.clone()).collect();
        Some(self.set(graph, Arc::new(Contents { functions, keys, settings })))
    }

    fn set(&mut self, graph: &mut Graph, contents: Arc<Contents>) -> Arc<Contents> {
        (self.current, *self.progress.get_mut()) = (contents.clone(), Progress::Changed as u8);
        self.bucket.set_current(graph).to(contents)
    }

    fn keep(&mut self, graph: &mut Graph, contents: Option<Arc<Contents>>) {
        self.kept = contents.clone();
        self.bucket.set_kept(graph).to(contents);
    }
}
