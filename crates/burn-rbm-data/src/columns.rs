//! Matching a file's columns to the expected ones by name.

use std::collections::{HashMap, HashSet};

use crate::error::{Parsed, listed, problem, quoted};

/// Where each of `wanted` is in `own`.
pub(crate) fn positions(own: &[String], wanted: &[String]) -> Parsed<Vec<usize>> {
    for names in [own, wanted] {
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(problem!(
                "columns cannot be matched by name, because two are called {}; rename one",
                quoted(name)
            ));
        }
    }
    let mut unused: HashMap<&String, usize> = own.iter().zip(0..).collect();
    let (mut order, mut missing) = (Vec::new(), Vec::new());
    for name in wanted {
        match unused.remove(name) {
            Some(position) => order.push(position),
            None => missing.push(quoted(name)),
        }
    }
    let mut faults = Vec::new();
    if !missing.is_empty() {
        faults.push(format!("missing {}", listed(missing)));
    }
    if !unused.is_empty() {
        let extra = own.iter().filter(|name| unused.contains_key(name));
        faults.push(format!(
            "extra {} (remove them, or pass --label-column or --id-column)",
            listed(extra.map(|name| quoted(name)))
        ));
    }
    if faults.is_empty() {
        Ok(order)
    } else {
        Err(problem!(
            "its columns are not the expected ones: {}",
            faults.join("; ")
        ))
    }
}
