//! ISBNs. A book has the same number in both forms, but for the prefix and the check digit.

/// Returns the ISBN-13 of `code`, if it is a valid ISBN-10 in lower case and without hyphens.
pub(super) fn to_isbn_13(code: &str) -> Option<String> {
    let digits = code.get(..9).filter(|_| code.len() == 10)?;
    let mut sum = 0;
    for (c, weight) in code.chars().zip((1..=10).rev()) {
        sum += weight
            * if c == 'x' && weight == 1 {
                10
            } else {
                c.to_digit(10)?
            };
    }
    // Taggers write zeros where they know no ISBN.
    if sum == 0 || !sum.is_multiple_of(11) {
        return None;
    }
    let digits = format!("978{digits}");
    let weighted = digits.bytes().zip([1, 3].into_iter().cycle());
    let sum: u32 = weighted
        .map(|(digit, weight)| u32::from(digit - b'0') * weight)
        .sum();
    Some(format!("{digits}{}", (10 - sum % 10) % 10))
}

#[cfg(test)]
mod tests {
    use crate::library::Book;

    #[test]
    fn both_forms_of_an_isbn_are_one_code() {
        for (typed, code) in [
            ("0-306-40615-2", "9780306406157"),
            ("ISBN-13: 978-0-306-40615-7", "9780306406157"),
            ("isbn 080442957X", "9780804429573"),
            ("0306406153", "0306406153"),
            ("B002V0QK4C", "b002v0qk4c"),
        ] {
            assert_eq!(Book::code(typed), code);
        }
    }
}
