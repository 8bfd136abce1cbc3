//! Opens a recording's files by their format.

use std::ops::Range;

use super::clip::Clip;
use super::file::{RemoteFile, unusable};
use super::mp3::Mp3File;
use super::mp4::Mp4File;
use crate::abs::Client;
use crate::error::Result;
use crate::ports::{Key, Ports};
use crate::transcription::recording::Recording;

pub(in crate::transcription) struct AudioReader<'a> {
    abs: &'a Client,
    ports: &'a Ports,
    recording: &'a Recording,
    /// The track that was cut last stays open, so that its headers are read once.
    open: Option<(usize, Container<'a>)>,
}

enum Container<'a> {
    Mp3(Mp3File<'a>),
    Mp4(Mp4File<'a>),
}

impl<'a> AudioReader<'a> {
    pub(in crate::transcription) fn new(
        abs: &'a Client,
        ports: &'a Ports,
        recording: &'a Recording,
    ) -> Self {
        Self {
            abs,
            ports,
            recording,
            open: None,
        }
    }

    /// Cuts `span`, in seconds of the recording, out of one track. `None` means that it has no audio there.
    pub(in crate::transcription) async fn cut(
        &mut self,
        track: usize,
        span: &Range<f64>,
    ) -> Result<Option<Clip>> {
        let container = match self.open.take() {
            Some((open, container)) if open == track => container,
            _ => self.open(track).await?,
        };
        let offset = self.recording.tracks[track].span.start;
        let seconds = span.start - offset..span.end - offset;
        match &mut self.open.insert((track, container)).1 {
            Container::Mp3(file) => file.cut(seconds).await,
            Container::Mp4(file) => file.cut(seconds).await,
        }
    }

    async fn open(&self, index: usize) -> Result<Container<'a>> {
        let track = &self.recording.tracks[index];
        let codec = &*track.file.codec;
        let unsupported = || {
            unusable(&match codec {
                "" => "is in an unknown format".into(),
                "aac" => "is AAC without an MP4 container".into(),
                _ if codec.starts_with("pcm_") => "is uncompressed (WAV or AIFF)".into(),
                _ => format!("is in the format {}", codec.to_uppercase()),
            })
        };
        let name = track.file.metadata.filename.to_lowercase();
        let is_named_mp4 = [".m4b", ".m4a", ".mp4"]
            .iter()
            .any(|end| name.ends_with(end));
        if !is_named_mp4 && !matches!(codec, "mp3" | "aac") {
            return Err(unsupported());
        }
        // The content decides, because podcast feeds often give a file the other format's name.
        let file = RemoteFile::open(self.abs, &self.recording.item, &track.file.ino).await?;
        if file.read(4..8).await? == b"ftyp" {
            return Ok(Container::Mp4(Mp4File::open(file).await?));
        }
        if codec != "mp3" {
            return Err(unsupported());
        }
        // New tags move the audio, and change the file's length.
        let name = format!("seek-{index}-{}", file.length);
        let key = Key::new(&self.recording.partition, name);
        let seconds = track.span.end - track.span.start;
        Ok(Container::Mp3(
            Mp3File::open(file, seconds, self.ports, key).await?,
        ))
    }
}
