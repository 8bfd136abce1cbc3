//! MathML as the words that a person would say.

use super::tree::Tree;

/// Returns the words for the `math` element at `root`.
pub(super) fn spoken(tree: &Tree, root: usize) -> String {
    let alternative = tree.0[root].attribute("alttext");
    // Converters also put TeX or a placeholder there.
    let is_unusable = alternative.trim().is_empty()
        || alternative.contains(['\\', '^', '_', '{'])
        || alternative.to_lowercase().contains("not available");
    if !is_unusable {
        return alternative.into();
    }
    let (mut words, mut skipped_until) = (String::new(), 0);
    let mut last_number = None;
    for index in tree.descendants(root) {
        let node = &tree.0[index];
        if index < skipped_until {
            continue;
        }
        if node.is_any(&["annotation", "annotation-xml", "mphantom"]) {
            skipped_until = node.end;
            continue;
        }
        if node.name.is_empty() {
            let text = node.text.trim();
            // Some converters put each digit in an element of its own.
            let is_digit = |c: char| c.is_ascii_digit();
            let follows_number = tree.0[node.parent].is("mn")
                && last_number
                    .is_some_and(|last: usize| tree.0[last].parent == tree.0[node.parent].parent);
            if follows_number && text.starts_with(is_digit) && words.trim_end().ends_with(is_digit)
            {
                words.pop();
            }
            if !text.is_empty() {
                last_number = Some(node.parent).filter(|parent| tree.0[*parent].is("mn"));
                words.extend([symbol(text), " "]);
            }
            continue;
        }
        let parent = tree.0[node.parent].local_name();
        let is_power = matches!((parent, node.position), ("msup", 2) | ("msubsup", 3));
        let link = match (parent, node.position) {
            _ if is_power => match &*tree.label(index) {
                power @ ("2" | "3") => {
                    skipped_until = node.end;
                    if power == "2" { "squared " } else { "cubed " }
                }
                "′" | "″" | "∘" | "°" | "*" | "∗" => "",
                _ => "to the power ",
            },
            ("mfrac", 2) => "over ",
            ("msub" | "msubsup", 2) => "sub ",
            ("mroot", 1) => "the root of ",
            ("mroot", 2) => "with index ",
            ("munderover", 2) => "from ",
            ("munderover", 3) => "to ",
            ("mtr" | "mtable" | "mfenced", 2..) => {
                words.truncate(words.trim_end().len());
                if words.ends_with(',') { " " } else { ", " }
            }
            _ => "",
        };
        words += link;
        if node.is("msqrt") {
            words += "the square root of ";
        }
    }
    words.trim().into()
}

fn symbol(text: &str) -> &str {
    match text {
        "=" => "equals",
        "+" => "plus",
        "-" | "−" => "minus",
        "±" => "plus or minus",
        "×" | "⋅" | "·" => "times",
        "<" => "is less than",
        ">" => "is greater than",
        "≤" => "is at most",
        "≥" => "is at least",
        "≠" => "is not equal to",
        "∈" => "in",
        "∑" => "the sum",
        "∫" => "the integral",
        "∞" => "infinity",
        "′" => "prime",
        // These operators are invisible.
        "\u{2061}" | "\u{2062}" | "\u{2063}" | "\u{2064}" => "",
        other => other,
    }
}
