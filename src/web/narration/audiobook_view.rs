//! How the pages name an audiobook and its status.

use super::format;
use crate::narration::{Job, Status};
use crate::strings::clip;

const MAX_OPTIONS_CHARS: usize = 200;

pub(super) struct AudiobookView {
    pub job: Job,
}

impl AudiobookView {
    pub(super) fn new(job: Job) -> Self {
        Self { job }
    }

    /// Names the part of its document that the audiobook covers.
    pub(super) fn coverage(&self) -> String {
        match self.job.scope() {
            None => "The whole document".into(),
            Some(mut scope) => {
                if let Some(initial) = scope.get_mut(..1) {
                    initial.make_ascii_uppercase();
                }
                scope
            }
        }
    }

    /// Names the audiobook in the label of a button, where a document has several.
    pub(super) fn name(&self) -> String {
        let names = [self.coverage(), self.job.speaker.voice_name().into()];
        Vec::from_iter(names.into_iter().chain(self.options())).join(", ")
    }

    /// Describes the speed, instructions and pronunciations. A description that is cut short ends
    /// with part of the id, so that two audiobooks never look the same.
    pub(super) fn options(&self) -> Option<String> {
        let options = &self.job.options;
        let speed = options.speed.map(|speed| format!("{speed}× speed"));
        let instructions = options.instructions.iter().map(|text| format!("“{text}”"));
        let pronunciations = options
            .pronunciations
            .iter()
            .map(|(word, say)| format!("{word} as “{say}”"));
        let all =
            Vec::from_iter(speed.into_iter().chain(instructions).chain(pronunciations)).join(" · ");
        match clip(&all, MAX_OPTIONS_CHARS) {
            _ if all.is_empty() => None,
            shown if shown == all => Some(all),
            shown => Some(format!("{shown} ({:.8})", self.job.id)),
        }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.job.status == Status::Ready
    }

    pub(super) fn has_failed(&self) -> bool {
        self.job.status == Status::Failed
    }

    pub(super) fn delete_label(&self) -> &'static str {
        match self.job.is_speaking() {
            true => "Cancel",
            false => "Delete",
        }
    }

    /// Returns the CSS class of the status.
    pub(super) fn class(&self) -> &'static str {
        match self.job.status {
            Status::Queued | Status::Running => "running",
            Status::Ready => "ready",
            Status::Failed => "failed",
        }
    }

    pub(super) fn status(&self) -> String {
        match self.job.status {
            Status::Queued => "Waiting to start".into(),
            Status::Running => format!("{}% spoken", self.job.percent()),
            Status::Ready => "Ready".into(),
            Status::Failed => format!("Failed at {}%", self.job.percent()),
        }
    }

    /// Returns the time left while it is spoken, and afterwards its length and size.
    pub(super) fn detail(&self) -> Option<String> {
        let job = &self.job;
        match job.status {
            Status::Queued | Status::Running => job.time_left().map(format::time_left),
            Status::Ready => Some(format!(
                "{} · {}",
                format::clock_time(job.milliseconds()),
                format::file_size(job.spoken.bytes)
            )),
            Status::Failed => Some(format!(
                "{} characters left to speak",
                format::thousands(job.characters_left())
            )),
        }
    }
}
