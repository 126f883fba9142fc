//! The format in which results outlive a process.
//!
//! A *pack* is [`MAGIC`], a seal, and a record for each function, in postcard's encoding. The seal is a digest of the
//! records, the settings and the build of lowerdb, so one comparison turns away a pack that is damaged or foreign. A
//! record is taken only for a function with its key.

use lowerdb_ir::Digest;
use lowerdb_spirv::Role;
use serde::{Deserialize, Serialize};

use super::inputs::Progress;
use super::{Database, Module};
use crate::answers::{Checked, Fragments, Lowering, Restored};
use crate::graph::{self};
use crate::settings::Settings;
use crate::sync::BUCKETS;

const MAGIC: &[u8] = b"lowerdb cache\n";
const BUILD: [&str; 2] = [env!("CARGO_PKG_VERSION"), env!("LOWERDB_SOURCES")];

#[derive(Serialize, Deserialize)]
struct Record {
    key: Digest,
    bucket: u16,
    checked: Checked,
    lowering: Option<Lowering>,
    fragments: Fragments,
}

fn seal(settings: Settings, records: &[u8]) -> [u8; Digest::BYTES] {
    Digest::build(|digester| _ = digester.add((BUILD, settings, Digest::of_bytes(records)))).to_bytes()
}

fn unpack(pack: &[u8], settings: Settings) -> Option<Vec<Record>> {
    let (found, records) = pack.strip_prefix(MAGIC)?.split_first_chunk()?;
    (*found == seal(settings, records)).then(|| postcard::from_bytes(records).ok())?
}

impl Database {
    /// The results of a module's functions, as bytes for [`Database::import_cache`] in a later process. The lowered
    /// functions are among them if [`Database::lower`] has succeeded on this version, and so is each
    /// that [`Database::build`] has translated.
    ///
    /// ```
    /// use lowerdb::{Database, Options};
    ///
    /// let text = "target triple = \"dxil\" define void @f() { ret void } define void @g() { ret void }";
    /// let mut db = Database::new();
    /// let module = db.add_module(text, Options::default());
    /// db.lower(module)?;
    /// let bytes = db.export_cache(module);
    ///
    /// let mut later = Database::new();
    /// let module = later.add_module(text.replace("@g()", "@g(i32)"), Options::default());
    /// assert_eq!(later.import_cache(module, &bytes), 1);
    /// # Ok::<(), lowerdb::Error>(())
    /// ```
    pub fn export_cache(&self, module: Module) -> Vec<u8> {
        let (state, db) = (self.state(module), &self.graph);
        self.warm(state);
        let is_lowered = state.filled_buckets().all(|number| state.inputs.has_reached(number, Progress::Lowered));
        let records = state.source.functions.iter().map(|function| {
            let lowering = is_lowered.then(|| {
                let unit = graph::unit_to_lower(db, state.inputs.bucket(function.bucket), function.place);
                Lowering { inherited: unit.inherited(db).clone(), template: graph::template(db, unit).clone() }
            });
            let checked = graph::checked(db, state.unit(db, function)).clone();
            let fragments = Role::each().map(|role| {
                let restored = function.source.restored.get().is_some_and(|it| it.fragments[role.index()].is_some());
                let is_known = state.api().is_ok() && (restored || function.source.has_fragment(role));
                is_known.then(|| graph::fragment(db, state.unit(db, function), role).cloned()).flatten()
            });
            Record { key: function.source.key, bucket: function.bucket as u16, checked, lowering, fragments }
        });
        let head = [MAGIC, &[0; Digest::BYTES]].concat();
        let mut pack = postcard::to_extend(&records.collect::<Vec<_>>(), head).expect("a vector takes any value");
        self.seal_cache(module, &mut pack);
        pack
    }

    /// Internal to lowerdb. With it, a fuzzer's bytes get past the seal.
    #[doc(hidden)]
    pub fn seal_cache(&self, module: Module, pack: &mut [u8]) {
        if let Some((place, records)) = pack.get_mut(MAGIC.len()..).and_then(<[u8]>::split_first_chunk_mut) {
            *place = seal(self.state(module).settings(), records);
        }
    }

    /// Takes results from [`Database::export_cache`] for the functions that are still the same, and gives their
    /// number. Those are then neither parsed nor lowered. A function takes results only once.
    ///
    /// Bytes that are damaged, or come from other options or another build of lowerdb, give 0. The checksum does not
    /// guard against forgery, so the bytes must be as trusted as the output is.
    pub fn import_cache(&self, module: Module, bytes: &[u8]) -> usize {
        let _span = tracing::info_span!("import_cache").entered();
        let state = self.state(module);
        let settings = state.settings();
        let restore = |Record { key, bucket, checked, lowering, fragments }| {
            let function = state.inputs.known(usize::from(bucket) % BUCKETS, key)?;
            function.restored.set(Box::new(Restored { settings, checked, lowering, fragments })).ok()
        };
        unpack(bytes, settings).into_iter().flatten().filter_map(restore).count()
    }
}
