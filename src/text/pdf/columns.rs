//! Puts a page's lines in reading order. Most programs draw them in that order, so it is kept
//! wherever the layout does not contradict it.

use super::lines::{Line, PROSE_LETTERS, is_right_to_left};

/// A page with more groups of lines is a map or a chart, and keeps the order of drawing.
const MAX_GROUPS: usize = 100;

/// Lines that follow each other down the page.
struct Group {
    lines: Vec<Line>,
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
}

impl Group {
    fn is_continued_by(&self, line: &Line) -> bool {
        let is_next = (line.size * 0.5..line.size * 2.6).contains(&(line.y - self.bottom));
        // A column is not part of the wide title or abstract above it.
        let is_narrower = line.text.len() >= PROSE_LETTERS
            && line.y - self.bottom > line.size * 1.6
            && (line.right - line.left) < (self.right - self.left) * 0.6;
        is_next && !is_narrower && self.left < line.right && line.left < self.right
    }

    fn is_prose(&self) -> bool {
        self.lines
            .iter()
            .filter(|line| line.text.len() >= PROSE_LETTERS)
            .nth(3)
            .is_some()
    }
}

pub(super) fn in_reading_order(lines: Vec<Line>) -> Vec<Line> {
    let is_mirrored = lines
        .iter()
        .filter(|line| line.text.starts_with(is_right_to_left))
        .count()
        * 2
        > lines.len();
    let groups = groups(lines);
    let is_prose: Vec<_> = groups.iter().map(Group::is_prose).collect();
    let precedes = |first: usize, second: usize| {
        let (a, b) = (&groups[first], &groups[second]);
        if a.left < b.right && b.left < a.right {
            return a.bottom < b.top;
        }
        let is_beside = a.top < b.bottom && b.top < a.bottom;
        is_beside && is_prose[first] && is_prose[second] && (a.left < b.left) != is_mirrored
    };
    let mut waiting: Vec<_> = (0..groups.len()).collect();
    let mut order = Vec::new();
    while !waiting.is_empty() && groups.len() <= MAX_GROUPS {
        let is_free = |group: &usize| {
            !waiting
                .iter()
                .any(|other| other != group && precedes(*other, *group))
        };
        order.push(waiting.remove(waiting.iter().position(is_free).unwrap_or(0)));
    }
    order.append(&mut waiting);
    let mut groups: Vec<_> = groups.into_iter().map(Some).collect();
    let ordered = order.into_iter().filter_map(|index| groups[index].take());
    ordered
        .flat_map(|group| {
            let column = (group.left, group.right);
            group
                .lines
                .into_iter()
                .map(move |line| Line { column, ..line })
        })
        .collect()
}

fn groups(lines: Vec<Line>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for line in lines {
        // Some programs draw a row across all the columns before the next row.
        let reach = if line.text.len() >= PROSE_LETTERS {
            3
        } else {
            1
        };
        let mut recent = groups.iter_mut().rev().take(reach);
        match recent.find(|group| group.is_continued_by(&line)) {
            Some(group) => {
                (group.left, group.right) =
                    (group.left.min(line.left), group.right.max(line.right));
                group.bottom = line.y;
                group.lines.push(line);
            }
            None => groups.push(Group {
                left: line.left,
                right: line.right,
                top: line.y,
                bottom: line.y,
                lines: vec![line],
            }),
        }
    }
    groups
}
