//! Gives a book or an episode [timed audio](crate::timed_audio).

use std::sync::Arc;

use serde_json::{Value, json};

use super::State;
use crate::timed_audio::Layout;

impl State {
    /// Replaces a book's tracks with one file for each layout. Its chapters stay as they are.
    pub fn set_book_audio(&mut self, id: &str, layouts: &[Layout], seconds_each: u32) {
        let starts = (0..).map(|number| number * seconds_each);
        let tracks = layouts.iter().zip(starts).map(|(layout, start)| {
            self.add_audio_file(format!("{id}-{start}"), *layout, start, seconds_each)
        });
        let tracks = Value::from_iter(tracks);
        let book = self.item_mut(id);
        book.listed["media"]["duration"] = json!(seconds_each * layouts.len() as u32);
        book.listed["media"]["numTracks"] = json!(layouts.len());
        let contents = Arc::make_mut(&mut book.contents);
        (contents["audioFiles"], contents["tracks"]) = (tracks.clone(), tracks);
    }

    /// Replaces the audio of a podcast's oldest episode, and returns that episode's id.
    pub fn set_episode_audio(&mut self, id: &str, layout: Layout, seconds: u32) -> Value {
        let file = self.add_audio_file(format!("{id}-0"), layout, 0, seconds);
        let episode = &mut self.item_mut(id).episodes[0];
        (episode["audioFile"], episode["duration"]) = (file, json!(seconds));
        episode["id"].clone()
    }

    fn add_audio_file(&mut self, inode: String, layout: Layout, start: u32, seconds: u32) -> Value {
        let (extension, codec) = layout.format();
        let file = json!({
            "ino": inode, "codec": codec, "startOffset": start, "duration": seconds,
            "metadata": {"filename": format!("{start}.{extension}"), "ext": format!(".{extension}")},
        });
        self.files
            .insert(inode, layout.file(start..start + seconds).into());
        file
    }
}
