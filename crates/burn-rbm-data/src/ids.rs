//! The column that identifies rows.

/// An identifier a row, kept exactly as written so that it can be copied to the output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ids {
    name: String,
    values: Vec<String>,
}

impl Ids {
    pub(crate) fn new(name: String, values: Vec<String>) -> Self {
        Self { name, values }
    }

    /// The column's name, or `id` if it had none.
    pub fn name(&self) -> &str {
        if self.name.is_empty() {
            "id"
        } else {
            &self.name
        }
    }

    /// The identifier of a row, if there is such a row.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.values.get(row).map(String::as_str)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.values.iter().map(String::as_str)
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let values = rows.iter().map(|&row| self.values[row].clone()).collect();
        Self::new(self.name.clone(), values)
    }
}
