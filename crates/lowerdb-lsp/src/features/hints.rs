//! Divergence and ranges beside each line.

use lowerdb::editing::Hint;
use lsp_types::{InlayHint, InlayHintParams};

use crate::DETAIL_BYTES;
use crate::fault::Answer;
use crate::readers::Task;
use crate::settings::Settings;

fn label(hint: &Hint, settings: Settings) -> Option<String> {
    let divergence = if hint.is_branch { "divergent branch" } else { "divergent" };
    let parts = [
        (hint.is_divergent && settings.divergence_hints).then_some(divergence),
        hint.range.as_deref().filter(|_| settings.range_hints),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

pub(super) fn in_range(task: &Task, params: InlayHintParams) -> Answer<Vec<InlayHint>> {
    task.read_file(&params.text_document.uri, |file| {
        let (mut bytes, mut places) = (file.bytes(params.range)?, file.places());
        // Some editors ask for the whole file after each key.
        if bytes.len() > DETAIL_BYTES {
            let window = file.window(file.document.focus.clamp(bytes.start, bytes.end));
            bytes = window.start.max(bytes.start)..window.end.min(bytes.end);
        }
        let convert = |hint: Hint| {
            Some(InlayHint {
                label: label(&hint, file.settings)?.into(),
                position: places.position(hint.offset),
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                tooltip: None,
                data: None,
            })
        };
        Ok(file.view.hints(bytes).into_iter().filter_map(convert).collect())
    })
}
