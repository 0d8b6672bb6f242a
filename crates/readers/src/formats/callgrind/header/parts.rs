//! Starts and ends the parts of a file, and checks at each end that nothing is missing.

use super::{Labels, StatedTotal};
use crate::formats::callgrind::Callgrind;
use crate::formats::callgrind::body::Cursor;
use crate::formats::callgrind::events::Producer;
use profscope_model::profile::{Builder, PartKind};

/// Xdebug can append a run for every request. Runs past this many join the last part, which bounds memory.
const MOST_PARTS: usize = 1000;

impl Callgrind {
    pub fn begin_body(&mut self, out: &mut Builder) {
        self.header.in_body = true;
        self.header.awaits_body = false;
        self.header.total = None;
        if std::mem::replace(&mut self.header.has_part, true) {
            return;
        }
        let number = out.profile().parts.len() + 1;
        if number <= MOST_PARTS {
            let (kind, label) = describe_part(&self.header.labels, number, self.body.producer);
            out.start_part(kind, label);
        } else {
            out.relabel_part(format!("Parts {MOST_PARTS} and later"));
        }
        self.header.carried = (0..out.profile().events.len())
            .map(|event| out.part_total(event))
            .collect();
    }

    pub fn end_part(&mut self, out: &mut Builder) {
        if !std::mem::take(&mut self.header.has_part) {
            return;
        }
        self.body.flush(out);
        let is_from_cachegrind = self.header.is_from_cachegrind(&self.body, out);
        let header = &mut self.header;
        if is_from_cachegrind && header.total.is_none() {
            out.warn_file_incomplete(
                "The closing `summary:` line is missing, so the file is cut off. This shows what it holds up to there.",
            );
        }
        let lacks_ending = match self.body.producer {
            Producer::Callgrind | Producer::Xtree | Producer::Profscope => header.total.is_none(),
            Producer::Xdebug => !header.has_summary,
            _ if is_from_cachegrind => false,
            _ => {
                header.total.is_none() && out.ends_mid_line && out.profile().events[0].name == "Ir"
            }
        };
        header.may_be_cut_unseen =
            header.total.is_none() && !lacks_ending && self.body.producer != Producer::Xdebug;
        header.is_cut |= lacks_ending || self.body.at.call.is_some() || self.body.at.jump.is_some();
        let mut whole = std::mem::take(&mut header.announced_total);
        // `summary:` stands in for the total only in a part that is cut off, and never in Xdebug's files: there it
        // holds the elapsed time and the peak memory, which are not sums of costs.
        if !lacks_ending || self.body.producer == Producer::Xdebug {
            whole.clear();
        }
        if let Some(StatedTotal { line, costs }) = header.total.take() {
            let differs = costs
                .iter()
                .take(self.body.costs.len())
                .enumerate()
                .find_map(|(column, &stated)| {
                    let event = self.body.event_of_column(column);
                    let sum = out.part_total(event).wrapping_sub(header.carried[event]);
                    (sum != stated).then_some((stated, sum))
                });
            if let Some((stated, sum)) = differs {
                let message = format!(
                    "The file states a total of {stated}, but its costs add up to {sum}. It may be cut off, or lines may be missing."
                );
                out.warn_incomplete_at(line, &message);
            }
        }
        // Shares are of the whole run, so that no call seems to cost more than all of it.
        for (column, &stated) in whole.iter().take(self.body.costs.len()).enumerate() {
            let event = self.body.event_of_column(column);
            let total = stated.saturating_add(header.carried[event]);
            if total > out.part_total(event) {
                out.state_total(event, total);
                header.has_stated_loss = true;
            }
        }
        header.in_body = false;
        header.has_summary = false;
        header.stray_line = None;
        header.labels = Labels::default();
        self.body.at = Cursor::default();
    }
}

fn describe_part(labels: &Labels, number: usize, producer: Producer) -> (PartKind, String) {
    let (kind, mut label) = match (&labels.thread, &labels.dump) {
        (Some(thread), Some(dump)) if dump != "1" => (
            PartKind::NumberedThread,
            format!("Thread {thread}, dump {dump}"),
        ),
        (Some(thread), _) => (PartKind::NumberedThread, format!("Thread {thread}")),
        (None, Some(dump)) if producer.is_callgrind() => (PartKind::Dump, format!("Dump {dump}")),
        _ => (PartKind::Run, format!("Run {number}")),
    };
    if let Some(trigger) = labels
        .trigger
        .as_ref()
        .filter(|&trigger| trigger != "Program termination")
    {
        label += &format!(" ({trigger})");
    }
    (kind, label)
}
