//! Functions, blocks, and runs of other items of one kind.

use lowerdb::editing::NameKind;
use lsp_types::{FoldingRange, FoldingRangeParams, Range};

use crate::DETAIL_BYTES;
use crate::fault::Answer;
use crate::readers::Task;

pub(super) fn ranges(task: &Task, params: FoldingRangeParams) -> Answer<Vec<FoldingRange>> {
    task.read_file(&params.text_document.uri, |file| {
        let (mut places, mut outer, mut blocks) = (file.places(), Vec::<Range>::new(), Vec::new());
        let mut run = None;
        for entry in file.view.outline(file.view.size() <= DETAIL_BYTES) {
            let range = places.range(&entry.bytes);
            let kind = (range.start.line == range.end.line).then_some(entry.kind);
            match outer.last_mut().filter(|_| kind.is_some() && kind == run) {
                Some(last) => last.end = range.end,
                None => outer.push(range),
            }
            run = kind;
            blocks.extend(
                entry.children.iter().filter(|it| it.kind == NameKind::Block).map(|block| places.range(&block.bytes)),
            );
        }
        let spans_lines = outer.into_iter().chain(blocks).filter(|range| range.start.line < range.end.line);
        let fold = |range: Range| FoldingRange {
            start_line: range.start.line,
            end_line: range.end.line,
            ..Default::default()
        };
        let mut folds: Vec<_> = spans_lines.take(file.client.max_folds).map(fold).collect();
        folds.sort_by_key(|fold| fold.start_line);
        Ok(folds)
    })
}
