use super::Format;
pub(super) const FORMAT: Format = Format {
    name: "CSV",
    has_named_arrays: false,
    recognises: |_| false,
    dataset: |_| unreachable!(),
    labels: |_| unreachable!(),
};
