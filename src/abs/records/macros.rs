//! A macro that the records share.

/// Implements `Object` for records that are recognized by having an id. A closure after a record
/// is its `Object::has_own_fields`.
macro_rules! recognized_by_id {
    ($($record:ty $(: $has_own_fields:expr)?),+ $(,)?) => {$(
        impl $crate::abs::lenient::Object for $record {
            fn is_recognizable(&self) -> bool {
                !self.id.is_empty()
            }

            $(fn has_own_fields(&self) -> bool {
                let has_own_fields: fn(&Self) -> bool = $has_own_fields;
                has_own_fields(self)
            })?
        }
    )+};
}
pub(super) use recognized_by_id;
