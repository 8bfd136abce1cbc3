//! Keeps a result within its size by dropping whole entries, and says how to get the rest.

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use crate::tools::{Access, MAX_LIMIT, Tool, original_length};

/// The bytes reserved for the `truncated` block, not counting the arguments that it repeats.
const NOTICE_BYTES: usize = 3000;
const MAX_LISTED_CUTS: usize = 10;

type Arguments = Map<String, Value>;

pub(super) fn fit(
    json: Box<RawValue>,
    tool: &Tool,
    arguments: Arguments,
    max_result_bytes: usize,
) -> Box<RawValue> {
    if json.get().len() <= max_result_bytes {
        return json;
    }
    let mut result: Value = serde_json::from_str(json.get()).unwrap_or_default();
    // Only a read is offered again, because repeating a write would repeat its change.
    let arguments = Some(arguments)
        .filter(|arguments| tool.access == Access::Read && size(arguments) < max_result_bytes / 4);
    let max_bytes = max_result_bytes - NOTICE_BYTES - 2 * size(&arguments);
    let call = |changes: Value| {
        let mut arguments = arguments.clone()?;
        arguments.extend(changes.as_object()?.clone());
        Some(json!({"tool": tool.name, "arguments": arguments}))
    };

    let mut notice = json!({"message": format!("The result was over {max_result_bytes} bytes, so whole entries were left out.")});
    if let Some((page, limit)) = shorten_page(&mut result, tool.paged_lists, max_bytes)
        && let Some(next) = call(json!({"page": page, "limit": limit}))
    {
        notice["nextCall"] = next;
    }
    let cuts = shrink(&mut result, max_bytes);
    if !cuts.is_empty() {
        notice["omitted"] = cuts.into_iter().take(MAX_LISTED_CUTS).collect();
        let is_full = arguments.as_ref().is_some_and(|arguments| {
            arguments
                .get("detail")
                .is_some_and(|detail| detail == "full")
        });
        if let Some(compact) = call(json!({"detail": "compact"})).filter(|_| is_full) {
            let name = if notice["nextCall"].is_null() {
                "nextCall"
            } else {
                "compactCall"
            };
            notice[name] = compact;
        }
    }
    if let Value::Object(fields) = &mut result {
        fields.shift_insert(0, "truncated".into(), notice);
    }
    to_raw_value(&result).unwrap_or_default()
}

/// Cuts the paged lists to as many entries as fit, and returns the page and limit that start
/// exactly after them.
fn shorten_page(result: &mut Value, lists: &[&str], max_bytes: usize) -> Option<(usize, usize)> {
    let number = |name: &str| result.get(name)?.as_u64().map(|number| number as usize);
    let start = number("page")? * number("limit").unwrap_or(0);
    let mut excess = size(result).saturating_sub(max_bytes);
    let mut row_sizes = Vec::new();
    for_each_list(result, lists, &mut |list| {
        row_sizes.resize(row_sizes.len().max(list.len()), 0);
        row_sizes
            .iter_mut()
            .zip(list)
            .for_each(|(row, entry)| *row += size(entry));
    });
    let mut fitting = row_sizes.len();
    while excess > 0 && fitting > 1 {
        fitting -= 1;
        excess = excess.saturating_sub(row_sizes[fitting]);
    }
    if fitting == row_sizes.len() {
        return None;
    }
    // The next page must begin at a multiple of its limit.
    let limit = fitting.min(MAX_LIMIT);
    let end = (start + fitting) / limit * limit;
    for_each_list(result, lists, &mut |list| list.truncate(end - start));
    let fields = result.as_object_mut()?;
    fields.insert("numReturned".into(), (end - start).into());
    fields.shift_remove("nextPage");
    fields.shift_remove("note");
    Some((end / limit, limit))
}

fn for_each_list(result: &mut Value, paths: &[&str], visit: &mut dyn FnMut(&mut Vec<Value>)) {
    for path in paths {
        let (name, inner) = path
            .split_once("/*/")
            .map_or((*path, None), |(name, inner)| (name, Some(inner)));
        match (result.get_mut(name), inner) {
            (Some(Value::Array(list)), None) => visit(list),
            (Some(Value::Array(list)), Some(inner)) => list
                .iter_mut()
                .for_each(|entry| for_each_list(entry, &[inner], visit)),
            _ => {}
        }
    }
}

/// Removes entries from the largest parts until the result fits, and lists what it removed.
fn shrink(result: &mut Value, max_bytes: usize) -> Vec<Value> {
    let mut cuts = Vec::new();
    if size(result) > max_bytes {
        shrink_to(result, max_bytes, "", &mut cuts);
    }
    cuts
}

/// Returns false if `value` cannot be made to fit, and has to go as a whole.
fn shrink_to(value: &mut Value, max_bytes: usize, path: &str, cuts: &mut Vec<Value>) -> bool {
    let path_of = |part: &str| crate::strings::clip(&format!("{path}/{part}"), 100);
    match value {
        Value::Array(entries) => {
            let mut used = 2;
            let total = original_length(entries);
            let fitting = entries.iter().take_while(|entry| {
                used += size(entry) + 1;
                used <= max_bytes
            });
            let fitting = fitting.count();
            let keeps_first = fitting == 0
                && entries.first_mut().is_some_and(|first| {
                    shrink_to(first, max_bytes.saturating_sub(2), &path_of("0"), cuts)
                });
            entries.truncate(fitting.max(keeps_first.into()));
            if entries.len() < total {
                cuts.push(json!({"path": path, "returned": entries.len(), "total": total}));
            }
            max_bytes >= 2
        }
        Value::Object(fields) => {
            // Small fields are kept whole, and the large ones share what is left evenly.
            let mut sizes: Vec<_> = fields
                .iter()
                .map(|(name, field)| (size(field), name.clone()))
                .collect();
            sizes.sort();
            let Some(mut left) = max_bytes.checked_sub(2) else {
                return false;
            };
            for (index, (field_size, name)) in sizes.iter().enumerate() {
                let (field_budget, label) = (left / (sizes.len() - index), size(name) + 2);
                let field = &mut fields[name];
                if field_size + label <= field_budget
                    || (field_budget > label
                        && shrink_to(field, field_budget - label, &path_of(name), cuts))
                {
                    left -= size(field) + label;
                } else {
                    fields.shift_remove(name);
                    cuts.push(json!({"path": path_of(name)}));
                }
            }
            true
        }
        _ => false,
    }
}

fn size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::MAX_RESULT_BYTES;
    use crate::tools::registry;

    fn fitted(result: &Value, arguments: Value) -> Value {
        let tool = registry()
            .into_iter()
            .find(|tool| tool.name == "list_library_items")
            .unwrap();
        let json = fit(
            to_raw_value(result).unwrap(),
            &tool,
            arguments.as_object().unwrap().clone(),
            MAX_RESULT_BYTES,
        );
        assert!(
            json.get().len() <= MAX_RESULT_BYTES,
            "{} bytes",
            json.get().len()
        );
        serde_json::from_str(json.get()).unwrap()
    }

    #[test]
    fn following_next_call_reaches_every_entry_once_whatever_the_sizes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..4 {
            let largest = random.usize(2000..30_000);
            let all: Vec<_> = (0..150)
                .map(|n| json!({"n": n, "text": "x".repeat(random.usize(..largest))}))
                .collect();
            let (mut page, mut limit, mut seen) = (0, random.usize(50..=100), Vec::new());
            while page * limit < all.len() {
                let entries: Vec<_> = all.iter().skip(page * limit).take(limit).collect();
                let result = fitted(
                    &json!({"page": page, "limit": limit, "results": entries}),
                    json!({}),
                );
                seen.extend(result["results"].as_array().unwrap().clone());
                let next = &result["truncated"]["nextCall"]["arguments"];
                page = next["page"].as_u64().map_or(page + 1, |page| page as usize);
                limit = next["limit"].as_u64().map_or(limit, |limit| limit as usize);
            }
            assert!(seen == all);
        }
    }

    #[test]
    fn one_oversized_record_keeps_its_small_fields_and_names_the_compact_call() {
        let record = json!({"id": "a", "description": "x".repeat(200_000), "media": {"files": vec!["y".repeat(1000); 500]}});
        let result = fitted(&record, json!({"detail": "full"}));
        assert_eq!(result["id"], "a");
        assert!(result.get("description").is_none());
        assert_eq!(result["truncated"]["omitted"][1]["total"], 500);
        assert_eq!(
            result["truncated"]["nextCall"]["arguments"],
            json!({"detail": "compact"})
        );
    }
}
