//! Fills the gaps in a stretch's stored transcript, one clip at a time.

use std::ops::Range;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::select;
use jiff::Timestamp;

use super::allowance::Allowance;
use super::audio::{AudioReader, Clip};
use super::recording::Recording;
use super::transcript::{ClipTranscript, Segment, Timeline, Transcript, intersection};
use super::{provider, store};
use crate::abs::{Client, Id};
use crate::config::Transcription;
use crate::error::{Code, Error, Result};
use crate::ports::{Key, Ports};
use crate::storage::Lease;

pub const MAX_STRETCH_SECONDS: f64 = 600.0;
/// Each clip is stored as it arrives, so a call that is cut off loses no more than this.
const MAX_CLIP_SECONDS: f64 = 150.0;
/// A shorter gap holds no whole word.
const MIN_CLIP_SECONDS: f64 = 0.5;
/// Many clients give up on a call after a minute.
const CALL_TIME: Duration = Duration::from_secs(50);
const LEASE_DURATION: Duration = Duration::from_secs(10);
const LEASE_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Transcribes for one user, during one call.
pub struct Transcriber<'a> {
    pub abs: &'a Client,
    pub ports: &'a Ports,
    pub settings: &'a Transcription,
    pub user: &'a Id,
    pub report_progress: &'a dyn Fn(u64, u64, &str),
}

/// The stretch that one call asks for.
struct Request<'a> {
    recording: &'a Recording,
    stretch: Range<f64>,
    limit: f64,
    started: Timestamp,
}

/// A part of one track that has no transcript.
struct Gap {
    track: usize,
    span: Range<f64>,
}

impl Request<'_> {
    fn gaps(&self, timeline: &Timeline) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for gap in timeline.gaps(self.stretch.clone()) {
            for (index, track) in self.recording.tracks.iter().enumerate() {
                let span = intersection(&gap, &track.span);
                let span = span.filter(|span| length(span) >= MIN_CLIP_SECONDS);
                gaps.extend(span.map(|span| Gap { track: index, span }));
            }
        }
        gaps
    }

    /// Returns the first of the equal clips that fill `gap`.
    fn first_clip(&self, gap: &Gap, timeline: &Timeline) -> Range<f64> {
        let mut clip = gap.span.clone();
        let clips = (length(&clip).round() / MAX_CLIP_SECONDS).ceil();
        if clips > 1.0 {
            clip.end = clip.start + length(&clip) / clips;
        }
        let track = &self.recording.tracks[gap.track].span;
        timeline.with_overlap(&clip, &(track.start..track.end.min(self.limit)))
    }
}

impl Transcriber<'_> {
    /// Returns the words of `stretch`, and pays only for the parts that are not stored yet.
    /// No audio after `limit` is sent, and no word after it is returned. Times are in seconds.
    pub async fn transcribe(
        &self,
        recording: &Recording,
        stretch: Range<f64>,
        limit: f64,
    ) -> Result<Transcript> {
        let stretch = stretch.start.max(0.0)..stretch.end.min(limit).min(recording.duration());
        if length(&stretch).round() > MAX_STRETCH_SECONDS {
            let minutes = MAX_STRETCH_SECONDS / 60.0;
            let message = format!("One call can transcribe at most {minutes} minutes.");
            return Err(Error::new(Code::TooLarge, message));
        }
        let request = Request {
            recording,
            stretch: stretch.clone(),
            limit,
            started: self.ports.clock.now(),
        };
        let mut timeline = store::load(self.ports, recording, stretch.clone()).await?;
        if !request.gaps(&timeline).is_empty() {
            timeline = self.fill_under_lease(&request).await?;
        }
        Ok(timeline.into_transcript(stretch, limit))
    }

    /// Without the lease, two calls at once would both pay for the same minutes.
    async fn fill_under_lease(&self, request: &Request<'_>) -> Result<Timeline> {
        let clock = &self.ports.clock;
        let key = Key::new(&request.recording.partition, "lease");
        let lease = loop {
            if let Some(lease) = Lease::take(self.ports, key.clone(), LEASE_DURATION).await? {
                break lease;
            }
            if clock.since(request.started) > CALL_TIME {
                let message = "Another call is transcribing this audio. Repeat this call.";
                return Err(Error::new(Code::Timeout, message));
            }
            clock.sleep(LEASE_POLL_INTERVAL).await;
        };
        let renew = async {
            loop {
                clock.sleep(Lease::RENEWAL).await;
                // A lost lease risks only a second payment, and stopping would waste the first.
                let _ = lease.extend(LEASE_DURATION).await;
            }
        };
        let fill = pin!(self.fill(request));
        let outcome = select(fill, pin!(renew)).await.factor_first().0;
        lease.release().await?;
        outcome
    }

    async fn fill(&self, request: &Request<'_>) -> Result<Timeline> {
        let Request { recording, .. } = request;
        let clock = &self.ports.clock;
        let allowance = Allowance::of(self.ports, self.user, self.settings.daily_minutes);
        let mut timeline = store::load(self.ports, recording, request.stretch.clone()).await?;
        let mut audio = AudioReader::new(self.abs, self.ports, recording);
        let total = length(&request.stretch);
        let mut last_clip_time = None;
        loop {
            let gaps = request.gaps(&timeline);
            let Some(gap) = gaps.first() else {
                return Ok(timeline);
            };
            let left: f64 = gaps.iter().map(|gap| length(&gap.span)).sum();
            if last_clip_time.is_some_and(|time| clock.since(request.started) + time > CALL_TIME) {
                return Err(unfinished(total - left, total));
            }
            (self.report_progress)((total - left) as u64, total as u64, "Transcribing");
            let span = request.first_clip(gap, &timeline);
            // Once a stretch has begun, the overlaps between its clips must not stop it.
            let needed = last_clip_time.map_or(left, |_| MIN_CLIP_SECONDS);
            let charge = allowance.charge(length(&span), needed).await?;
            let began = clock.now();
            let segments = match self.hear(audio.cut(gap.track, &span).await, &span).await {
                Ok(segments) => segments,
                Err(failure) => {
                    if !failure.may_be_billed {
                        allowance.refund(charge).await?;
                    }
                    return Err(failure.error);
                }
            };
            let made = clock.now();
            let clip = ClipTranscript {
                made,
                span,
                segments,
            };
            store::save(self.ports, recording, &clip).await?;
            timeline.add(clip);
            last_clip_time = Some(clock.since(began));
        }
    }

    /// Returns the segments of a clip, with their times on the recording's timeline.
    async fn hear(
        &self,
        clip: Result<Option<Clip>>,
        span: &Range<f64>,
    ) -> Result<Vec<Segment>, provider::Failure> {
        // A file can be shorter than Audiobookshelf has estimated.
        let Some(clip) = clip.map_err(provider::Failure::unbilled)? else {
            return Ok(Vec::new());
        };
        let mut segments = provider::transcribe(self.ports, self.settings, clip).await?;
        let mut earliest = span.start;
        for segment in &mut segments {
            for time in [&mut segment.start, &mut segment.end] {
                let rounded = ((span.start + *time) * 100.0).round() / 100.0;
                earliest = rounded.max(earliest).min(span.end);
                *time = earliest;
            }
        }
        Ok(segments)
    }
}

fn length(span: &Range<f64>) -> f64 {
    span.end - span.start
}

fn unfinished(done: f64, total: f64) -> Error {
    let message = format!(
        "Transcription is slow: {:.1} of {:.1} minutes are done, and are kept. Repeat the call to continue.",
        done / 60.0,
        total / 60.0
    );
    Error::new(Code::Timeout, message)
}
