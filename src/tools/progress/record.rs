use super::change::Change;
use super::playable::Playable;
use crate::abs::records::Chapter;
use crate::catalog::{fold, nearest};
use crate::tools::kit::*;
use crate::tools::views::ProgressView;

#[derive(Deserialize, JsonSchema)]
pub struct GetProgress {
    library_item_id: Reference,
    episode_id: Option<Id>,
    #[serde(default)]
    detail: Detail,
}

pub async fn get_media_progress(
    cx: Rc<Context>,
    args: GetProgress,
) -> Result<Detailed<ProgressView>> {
    let item = cx.item_id(&args.library_item_id, Intent::Read).await?;
    let playable = Playable::load(&cx.abs, item, args.episode_id).await?;
    Ok(match &playable.progress {
        Some(stored) => args
            .detail
            .show(stored, |stored| playable.view(Some(stored))),
        None => Detailed::Compact(playable.view(None)),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct SetProgress {
    library_item_id: Reference,
    episode_id: Option<Id>,
    current_time: Option<Position>,
    /// 0.5 is halfway.
    #[schemars(range(min = 0, max = 1))]
    progress: Option<f64>,
    /// Its number from 1, or its title.
    chapter: Option<String>,
    is_finished: Option<bool>,
    /// YYYY-MM-DD or ISO time; marks it finished.
    finished_at: Option<Moment>,
    hide_from_continue_listening: Option<bool>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    /// What Audiobookshelf now holds.
    #[serde(flatten)]
    stored: Option<ProgressView>,
    /// Absent if it had not been started.
    previous: Option<ProgressView>,
    note: Option<String>,
}

pub async fn set_media_progress(cx: Rc<Context>, args: SetProgress) -> Result<Written> {
    let finished_at = args
        .finished_at
        .as_ref()
        .map(|moment| moment.in_the_past(&cx.time_zone(), cx.ports.clock.now()))
        .transpose()?;
    if finished_at.is_some() && args.is_finished == Some(false) {
        return Err(Error::invalid(
            "finished_at cannot go with is_finished=false.",
        ));
    }
    let item = cx.item_id(&args.library_item_id, Intent::Write).await?;
    let playable = Playable::load(&cx.abs, item, args.episode_id.clone()).await?;
    let change = Change {
        position: position(&args, &playable)?,
        is_finished: args.is_finished.or(finished_at.map(|_| true)),
        finished_at,
        is_hidden: args.hide_from_continue_listening,
    };
    if change.position.is_none() && change.is_finished.is_none() && change.is_hidden.is_none() {
        return Err(Error::invalid(
            "There is nothing to change. Give current_time, progress, chapter, is_finished, finished_at or hide_from_continue_listening.",
        ));
    }
    playable.write(&cx.abs, &change).await?;

    let read_back = playable.read_back(&cx.abs).await;
    Ok(Written {
        note: read_back.is_err().then(|| {
            "The change was saved, but could not be read back. get_media_progress shows it.".into()
        }),
        stored: read_back.ok(),
        previous: playable
            .progress
            .as_deref()
            .map(|previous| playable.view(Some(previous))),
    })
}

/// The position that the arguments name. If they name it in several ways, those must agree.
fn position(args: &SetProgress, playable: &Playable) -> Result<Option<f64>> {
    let length = playable.length.unwrap_or(0.0);
    let by_chapter = args
        .chapter
        .as_deref()
        .map(|chapter| chapter_start(chapter, &playable.chapters))
        .transpose()?;
    let named = [
        args.current_time.map(|position| position.0),
        by_chapter,
        args.progress.map(|fraction| fraction * length),
    ];
    let mut named = named.into_iter().flatten();
    let Some(position) = named.next() else {
        return Ok(None);
    };
    let position = Position(position).within(playable.length)?;
    if named.any(|other| (other - position).abs() > length / 100.0) {
        return Err(Error::invalid(
            "current_time, progress and chapter name different positions. Give only one of them.",
        ));
    }
    Ok(Some(position))
}

fn chapter_start(wanted: &str, chapters: &[Chapter]) -> Result<f64> {
    fn title<'a>((chapter, _): &(&'a Chapter, usize)) -> &'a str {
        chapter.title.as_deref().unwrap_or_default()
    }
    let numbered = || chapters.iter().zip(1..);
    let (by_title, by_number) = (fold(wanted), wanted.parse().ok());
    let mut matches: Vec<_> = numbered()
        .filter(|entry| Some(entry.1) == by_number || fold(title(entry)) == by_title)
        .collect();
    let error = match matches.as_slice() {
        [(only, _)] => return Ok(only.start),
        [] => {
            matches = nearest(wanted, numbered(), |entry| title(entry), 5);
            Error::invalid(format!(
                "There is no chapter {wanted:?}: this item has {} chapters, numbered from 1.",
                chapters.len()
            ))
        }
        _ => Error::new(
            Code::Ambiguous,
            format!(
                "{wanted:?} is the number or title of several chapters. Give the start of one as current_time."
            ),
        ),
    };
    let candidate = |entry: (&Chapter, usize)| Candidate {
        id: None,
        name: title(&entry).to_owned(),
        detail: Some(format!(
            "chapter {}, which starts at {} seconds",
            entry.1, entry.0.start
        )),
    };
    Err(error.with_candidates(matches.into_iter().take(20).map(candidate).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_is_also_another_chapters_title_is_ambiguous() {
        let chapter = |(title, start): (&str, f64)| Chapter {
            title: Some(title.into()),
            start,
            end: start + 10.0,
        };
        let chapters = [("Prologue", 0.0), ("1", 10.0), ("3", 20.0)].map(chapter);
        assert_eq!(
            chapter_start("1", &chapters).unwrap_err().candidates.len(),
            2
        );
        assert_eq!(chapter_start("2", &chapters), Ok(10.0));
        assert_eq!(chapter_start("3", &chapters), Ok(20.0));
        assert_eq!(chapter_start("PROLOGUE", &chapters), Ok(0.0));
    }
}
