//! Names that the target's grammar allows, and the notes that tell of them.

use foldhash::{HashMap, HashSet};
use horolog_model::{CellId, CellKind};

use super::term::{Term, Terms};
use super::{Converter, Target};

/// Words of the query language, which all targets' models are asked in.
const QUERY_WORDS: &str =
    "and buchi deadlock enabled exists false forall imply ltl never not or psl sum true xor";
const TCHECKER_WORDS: &str =
    "clock do edge else end event if int local location nop process sync system then while";
/// The keywords and the built-in names of UPPAAL.
const UPPAAL_WORDS: &str = "\
    abs acos acosh after_update asin asinh assert assign atan atan2 atanh before_update bool \
    bounds branchpoint break broadcast case cbrt ceil chan clock commit const continue control \
    control_t copysign cos cosh default do double dynamic else erf erfc exit exp exp2 expm1 fabs \
    fdim fint floor fma fmax fmin fmod for foreach fpclassify gantt guard hybrid hypot if ilogb \
    imitate import inf init int int16_t int32_t int8_t IO isfinite isinf isnan isnormal \
    isunordered ldexp lgamma ln loadStrategy location log log10 log1p log2 logb maxE maxPr meta \
    minE minPr nextafter numOf Pmax pow Pr priority probability process progress query random \
    return round sat saveStrategy scalar select signbit simulate simulation sin sinh spawn sqrt \
    state strategy string struct sup switch sync system tan tanh tgamma trans trunc typedef \
    uint16_t uint8_t under urgent void while X";
const UPPAAL_PREFIXES: &[&str] =
    &["random_", "M_", "FLT_", "DBL_", "INT8_", "INT16_", "INT32_", "UINT8_", "UINT16_", "__ON_"];
/// Munta reads `true` without looking at what follows, and has a clock of its own.
const MUNTA_PREFIXES: &[&str] = &["true", "_urge"];

/// Names that must differ from each other.
#[derive(Clone, Default)]
pub(super) struct Scope {
    taken: HashSet<String>,
    prefixes: &'static [&'static str],
    /// For each stem, the last number that was tried.
    numbers: HashMap<String, usize>,
}

impl Scope {
    fn new(target: Target) -> Self {
        let (words, prefixes) = match target {
            Target::Munta => ("", MUNTA_PREFIXES),
            Target::Tchecker => (TCHECKER_WORDS, &[][..]),
            Target::Xta => (UPPAAL_WORDS, UPPAAL_PREFIXES),
        };
        let taken = words.split(' ').chain(QUERY_WORDS.split(' ')).map(String::from).collect();
        Self { taken, prefixes, numbers: HashMap::default() }
    }

    fn stem(&self, wish: &str) -> String {
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let words: Vec<_> = wish.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).collect();
        let stem = words.join("_");
        let starts_well = stem.starts_with(|c: char| !c.is_ascii_digit())
            && !self.prefixes.iter().any(|prefix| stem.starts_with(prefix));
        if starts_well { stem } else { format!("n_{stem}") }
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    /// An unused name that is as near to `wish` as may be.
    pub fn fresh(&mut self, wish: &str, outer: Option<&Scope>) -> String {
        let stem = self.stem(wish);
        let mut name = stem.clone();
        while self.taken.contains(&name) || outer.is_some_and(|scope| scope.taken.contains(&name)) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone());
        name
    }

    /// A name for each wish. Those that are fine as they are come first, and so stay.
    fn all(&mut self, wishes: &[&str], outer: Option<&Scope>) -> Vec<String> {
        let mut order: Vec<_> = (0..wishes.len()).collect();
        order.sort_by_cached_key(|&at| {
            self.stem(wishes[at]) != wishes[at] || self.taken.contains(wishes[at])
        });
        let mut names = vec![String::new(); wishes.len()];
        order.into_iter().for_each(|at| names[at] = self.fresh(wishes[at], outer));
        names
    }
}

pub(super) struct Names {
    /// All global names.
    pub scope: Scope,
    /// Of variables and clocks.
    pub cells: HashMap<CellId, String>,
    pub processes: Vec<String>,
    pub locations: Vec<Vec<String>>,
    pub signals: Vec<String>,
}

/// A note as it can stand in a comment or a string of any target.
pub(super) fn harmless(text: &str) -> String {
    let is_plain = |c: char| c == ' ' || (c.is_ascii_graphic() && !matches!(c, '"' | '\\'));
    text.chars().map(|c| if is_plain(c) { c } else { '?' }).collect()
}

/// The lines that open a file.
pub(super) fn comments(mark: &str, notes: &[String]) -> Vec<String> {
    notes.iter().map(|note| format!("{mark} note: {}", harmless(note))).collect()
}

impl Names {
    pub fn clock(&self, terms: &Terms, address: Term) -> &str {
        &self.cells[&CellId::new(terms.value(address).expect("clocks are settled") as usize)]
    }

    /// `true` or `false`, for a language that lacks these words.
    pub fn constant(&self, value: bool) -> String {
        let at = format!("{}.{}", self.processes[0], self.locations[0][0]);
        format!("{at} {} !({at})", if value { "||" } else { "&&" })
    }

    /// Also gives notes on all that a query would have to spell differently.
    pub fn new(c: &Converter<'_>) -> (Self, Vec<String>) {
        let (network, mut scope, mut notes) = (c.network, Scope::new(c.target), Vec::new());
        let variables = c.flat.variables.iter().map(|(cell, _)| *cell);
        let cells: Vec<_> = network.clocks.iter().copied().chain(variables).collect();
        let wishes = network.processes.iter().map(|process| &*process.name);
        let wishes: Vec<_> =
            wishes.chain(cells.iter().map(|id| &*c.cells[id.index()].name)).collect();
        let mut processes = scope.all(&wishes, None);
        let cell_names = processes.split_off(network.processes.len());
        let signals = c.flat.signals.iter().map(|one| scope.fresh(&one.name, None)).collect();
        let mut locations = Vec::new();
        for (process, name) in network.processes.iter().zip(&processes) {
            let wishes: Vec<_> = process.locations.iter().map(|location| &*location.name).collect();
            // In UPPAAL a location would hide a global name.
            let own =
                Scope::new(c.target).all(&wishes, (c.target == Target::Xta).then_some(&scope));
            if *name != process.name {
                notes.push(format!("the process `{}` is called `{name}`", process.name));
            }
            for (old, new) in wishes.iter().zip(&own).filter(|(old, new)| **old != *new) {
                notes.push(format!(
                    "the location `{}.{old}` is called `{name}.{new}`",
                    process.name
                ));
            }
            locations.push(own);
        }
        for (id, name) in cells.iter().zip(&cell_names) {
            let Some(mirrored) = id.index().checked_sub(network.cells.len()) else {
                let cell = &c.cells[id.index()];
                let kind = if let CellKind::Clock(_) = cell.kind { "clock" } else { "variable" };
                if *name != cell.name {
                    notes.push(format!("the {kind} `{}` is called `{name}`", cell.name));
                }
                if c.target == Target::Munta && cell.initial != 0 {
                    let (old, initial) = (&cell.name, cell.initial);
                    notes.push(format!("`{name}` holds `{old}` less its initial value {initial}"));
                }
                continue;
            };
            notes.push(format!(
                "the new variable `{name}` follows the location of `{}`",
                processes[mirrored]
            ));
        }
        let cells = cells.into_iter().zip(cell_names).collect();
        (Self { scope, cells, processes, locations, signals }, notes)
    }
}
