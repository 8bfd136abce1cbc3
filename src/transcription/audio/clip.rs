//! A short audio file in memory.

/// OpenAI and Groq take files of up to 25 MB.
pub(super) const MAX_CLIP_BYTES: u64 = 20_000_000;

pub(in crate::transcription) struct Clip {
    pub file_name: &'static str,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}
