//! Tables, and their places in the manual.

use anyhow::{Context, Result};

/// A number with about three digits that count.
pub fn figure(number: f64) -> String {
    let decimals = [0.995, 9.95, 99.5].iter().filter(|&&limit| number < limit).count();
    format!("{number:.decimals$}")
}

/// A ratio with about two.
pub fn ratio(number: f64) -> String {
    format!("{number:.0$}", usize::from(number < 9.95))
}

/// A count with commas.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub fn geometric_mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms: Vec<_> = numbers.into_iter().map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

/// A table that is printed as it grows.
pub struct Table {
    name: &'static str,
    text: String,
}

impl Table {
    pub fn new(name: &'static str, heads: &[&str]) -> Self {
        let mut table = Self { name, text: String::new() };
        table.row(heads.iter().map(ToString::to_string));
        table.row((0..heads.len()).map(|column| if column == 0 { "---" } else { "---:" }.into()));
        table
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let line = format!("| {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "));
        print!("{line}");
        self.text += &line;
    }

    /// Puts it, and the sentences after it, between its two marks in the manual.
    pub fn publish(self, summary: &str) -> Result<()> {
        println!("\n{summary}\n");
        let path = crate::root().join("docs/performance.md");
        let page = std::fs::read_to_string(&path)?;
        let (start, end) = (format!("<!-- {} -->\n", self.name), "<!-- end -->");
        let (before, rest) = page.split_once(&start).context(format!("no mark {start}"))?;
        let (_, after) = rest.split_once(end).context("no end mark")?;
        let body = format!("{}\n{summary}", self.text);
        Ok(std::fs::write(path, format!("{before}{start}{}\n\n{end}{after}", body.trim_end()))?)
    }
}
