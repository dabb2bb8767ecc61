//! Random networks of like processes, some with a flaw in their likeness, and queries on them.

use fastrand::Rng;
use horolog::Format;

/// What a process may do. `#` stands for a small constant; in flat files, `$` for its own number.
/// Each list ends with so many entries that tell the processes apart.
struct Phrases(&'static [&'static str], usize);

const GUARDS: Phrases = Phrases(
    &[
        "x[pid] >= #",
        "x[pid] > #",
        "x[pid] <= #",
        "x[pid] == #",
        "x[pid] >= #",
        "x[pid] < 1 + #",
        "t >= #",
        "id == pid",
        "id != pid",
        "id == 0",
        "id > 0",
        "n < 2",
        "v == 1",
        "!flag[pid]",
        "id != 0 && flag[id]",
        "len > 0 && queue[0] == pid",
        "none()",
        "count() <= 1",
        "peer == id",
        "(exists (j : pid_t) j != pid && flag[j])",
        "x[pid] - t <= #",
        "x[last] >= #",
        "x[pid] - x[last] < #",
        "x[pid] >= v + 1",
        "id < pid",
        "pid != 1",
        "x[pid] >= pid",
        "first() == pid",
        "id > 1",
    ],
    5,
);
const UPDATES: Phrases = Phrases(
    &[
        "x[pid] = 0",
        "x[pid] = 0",
        "x[pid] = 0",
        "x[pid] = 0",
        "t = 0",
        "id = pid",
        "id = 0",
        "last = pid",
        "peer = id",
        "flag[pid] = true",
        "flag[pid] = false",
        "v = 1 - v",
        "n = (n + 1) % 3",
        "n++",
        "n = 0",
        "push(pid)",
        "pop()",
        "clear()",
        "toggle(flag[pid])",
        "x[last] = 0",
        "x[pid] = t",
        "x[pid] = 1",
        "flag[last] = !flag[last]",
        "id = first()",
        "n = pid % 3",
        "id = 1",
        "flag[2] = true",
        "shift()",
    ],
    5,
);
const SYNCS: &[&str] = &["c!", "c?", "all!", "all?", "all?", "own[pid]?", "own[last]!", "own[j]!"];
const FLAT_GUARDS: Phrases = Phrases(
    &[
        "x$>=#",
        "x$<=#",
        "x$>#",
        "x$==#",
        "id==$",
        "id!=$",
        "id==0",
        "a[$-1]==1",
        "x$-t<#",
        "x$>=$",
        "id<$",
    ],
    2,
);
const FLAT_UPDATES: Phrases = Phrases(
    &["x$=0", "x$=0", "x$=0", "t=0", "id=$", "id=0", "a[$-1]=1", "a[$-1]=0", "n=(n+1)%3", "n=$%3"],
    1,
);

const DECLARATIONS: &str = "
typedef int[1, N] pid_t;
int[0, N] id; pid_t last = 1; int[0, 2] n; bool flag[pid_t]; clock t, x[pid_t];
int[0, N] queue[2]; int[0, 2] len;
chan c, own[pid_t]; broadcast chan all;
void push(pid_t p) { if (len < 2) queue[len++] = p; }
void pop() { queue[0] = queue[1]; queue[1] = 0; if (len > 0) len--; }
void clear() { for (i : pid_t) flag[i] = false; }
void toggle(bool &b) { b = !b; }
bool none() { for (i : pid_t) if (flag[i]) return false; return true; }
int count() { int k = 0; for (i : pid_t) if (flag[i]) k++; return k; }
int first() { for (i : pid_t) if (flag[i]) return i; return 0; }
void shift() { bool b = false; for (i : pid_t) { bool was = flag[i]; flag[i] = b; b = was; } }
";

/// How large the networks may get.
#[derive(Clone, Copy)]
pub struct Size {
    pub most_processes: usize,
    /// Beside the extra clock of divergence, diagonal constraints make very many zones.
    pub diagonals: bool,
}

pub struct Generator {
    rng: Rng,
    pub format: Format,
    processes: usize,
    diagonals: bool,
    /// Whether phrases that tell the processes apart may occur.
    flawed: bool,
}

impl Generator {
    pub fn new(seed: u64, Size { most_processes, diagonals }: Size) -> Self {
        let mut rng = Rng::with_seed(seed);
        let format = if seed.is_multiple_of(3) { Format::Tchecker } else { Format::UppaalXta };
        Self {
            processes: [3, 3, 3, most_processes][rng.usize(..4)],
            flawed: rng.u8(..4) == 0,
            diagonals,
            format,
            rng,
        }
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn phrases(&mut self, Phrases(all, flaws): Phrases, counts: &[usize]) -> Vec<String> {
        let usable = if self.flawed { all } else { &all[..all.len() - flaws] };
        let is_diagonal = |text: &&str| text.starts_with("x$-") || text.starts_with("x[pid] -");
        let usable =
            &Vec::from_iter(usable.iter().copied().filter(|it| self.diagonals || !is_diagonal(it)));
        let phrase =
            |this: &mut Self| this.pick(usable).replace('#', &this.rng.u8(..3).to_string());
        (0..self.pick(counts)).map(|_| phrase(self)).collect()
    }

    /// A ring of three locations, and some chords.
    fn ends(&mut self) -> Vec<(usize, usize)> {
        let chords = (0..self.rng.usize(..3)).map(|_| (self.rng.usize(..3), self.rng.usize(..3)));
        chords.chain([(0, 1), (1, 2), (2, 0)]).collect()
    }

    pub fn model(&mut self) -> String {
        if self.format == Format::Tchecker { self.flat() } else { self.templates() }
    }

    fn templates(&mut self) -> String {
        let mut edges = Vec::new();
        for (source, target) in self.ends() {
            let labelled = |label, parts: Vec<String>, joint| match parts.is_empty() {
                true => String::new(),
                false => format!("{label} {}; ", parts.join(joint)),
            };
            let guard = labelled("guard", self.phrases(GUARDS, &[0, 0, 1, 1, 2]), " && ");
            let update = labelled("assign", self.phrases(UPDATES, &[0, 1, 1, 2, 2]), ", ");
            let sync = Vec::from_iter(self.chance(35).then(|| self.pick(SYNCS).to_owned()));
            let sync = labelled("sync", sync, "");
            let select = if sync.contains('j') { "select j : pid_t; " } else { "" };
            edges.push(format!("l{source} -> l{target} {{ {select}{guard}{sync}{update}}}"));
        }
        let mut invariant = || self.pick(&["", "", " { x[pid] <= 2 }", " { x[pid] < 3 }"]);
        let locations = format!("l0{}, l1{}, l2{}", invariant(), invariant(), invariant());
        let (start, committed) = match self.rng.u8(..10) {
            0 => ("boot", "commit boot;"),
            1 => ("l0", "commit l1;"),
            2 => ("l0", "urgent l2;"),
            _ => ("l0", ""),
        };
        let boot = self.pick(&["v = pid == 1", "n = pid % 3", "flag[pid] = pid == 2", "id = pid"]);
        let server = self.pick(&[
            "s -> s { sync c?; }, s -> s { guard t >= 1; sync all!; assign t = 0; }",
            "s -> s { select j : pid_t; sync own[j]?; assign id = j; }, s -> s { sync c!; }",
            "s -> s { guard len > 0; sync own[queue[0]]!; assign pop(); }, s -> s { sync all!; }",
        ]);
        let rank = self.pick(&[",", ",", ",", " <"]);
        let priorities = self.pick(&["", "", "", "", "chan priority c < default < all;"]);
        format!(
            "const int N = {};{DECLARATIONS}{priorities}
process P(const pid_t pid) {{
  int[0, 1] v; int[0, N] peer;
  state {locations}, boot; {committed} init {start};
  trans {}{};
}}
process S() {{ state s; init s; trans {server}; }}
system P{rank} S;",
            self.processes,
            edges.join(",\n    "),
            if start == "boot" {
                format!(", boot -> l0 {{ assign {boot}; }}")
            } else {
                String::new()
            },
        )
    }

    fn flat(&mut self) -> String {
        let count = self.processes;
        let mut process = String::from("process:P$\nclock:1:x$\n");
        for at in 0..3 {
            let initial = (at == 0 || self.chance(10)).then_some("initial:");
            let invariant = self.chance(40).then_some("invariant:x$<=2");
            let attributes: Vec<_> = initial.into_iter().chain(invariant).collect();
            process += &format!("location:P$:l{at}{{{}}}\n", attributes.join(" : "));
        }
        for (source, target) in self.ends() {
            let guard = self.phrases(FLAT_GUARDS, &[0, 1, 1, 2]).join("&&");
            let update = self.phrases(FLAT_UPDATES, &[0, 1, 1, 2]).join(";");
            let attributes = [("provided", guard), ("do", update)].into_iter();
            let attributes =
                attributes.filter(|one| !one.1.is_empty()).map(|(k, v)| format!("{k}:{v}"));
            let (event, attributes) =
                (self.pick(&["e", "e", "f", "g"]), Vec::from_iter(attributes));
            process +=
                &format!("edge:P$:l{source}:l{target}:{event}{{{}}}\n", attributes.join(" : "));
        }
        let mut text = format!(
            "system:s\nevent:e\nevent:f\nevent:g\nclock:1:t\n\
             int:1:0:{count}:0:id\nint:1:0:2:0:n\nint:{count}:0:1:0:a\n"
        );
        (1..=count).for_each(|number| text += &process.replace('$', &number.to_string()));
        let pairs =
            (1..=count).flat_map(|p| (1..=count).filter(move |&q| q != p).map(move |q| (p, q)));
        match self.rng.u8(..5) {
            0 => pairs
                .skip(self.flawed.into())
                .for_each(|(p, q)| text += &format!("sync:P{p}@f:P{q}@g\n")),
            1 => pairs
                .filter(|(p, q)| p < q)
                .for_each(|(p, q)| text += &format!("sync:P{p}@f:P{q}@f\n")),
            2 | 3 => {
                let weak = self.pick(&["", "?"]);
                text += &format!(
                    "sync{}\n",
                    String::from_iter((1..=count).map(|p| format!(":P{p}@f{weak}")))
                );
            }
            _ => {}
        }
        text
    }

    /// Without `timed`, it reads no clock.
    fn predicate(&mut self, timed: bool) -> String {
        let flat = self.format == Format::Tchecker;
        let mut atom = format!("@.l{}", self.rng.u8(..3));
        match self.rng.u8(..8) {
            0 => atom += " && id == $",
            1 => atom += if flat { " && a[$ - 1] == 1" } else { " && flag[$]" },
            2 | 3 if timed => atom += &format!(" && {} > {}", self.clock("$"), self.rng.u8(..3)),
            _ => {}
        }
        let of = |p: usize| {
            atom.replace('@', if flat { "P$" } else { "P($)" }).replace('$', &p.to_string())
        };
        let all: Vec<_> = (1..=self.processes).map(|p| format!("({})", of(p))).collect();
        let predicate = match self.rng.u8(..8) {
            0 | 1 => all.join(" && "),
            2 | 3 => all.join(" || "),
            4 if !atom.contains('>') => format!("{} == 2", all.join(" + ")),
            5 => format!("{} && {}", all[0], all[1]),
            6 => self.pick(&["id == 0", "n == 1", "id == 2"]).into(),
            _ => all[self.rng.usize(..all.len())].clone(),
        };
        format!("{}({predicate})", self.pick(&["", "", "!"]))
    }

    fn clock(&self, process: &str) -> String {
        if self.format == Format::Tchecker {
            format!("x{process}")
        } else {
            format!("x[{process}]")
        }
    }

    /// A query of the form, in which `p` and `q` stand for any predicates, `a` and `b` for such
    /// without clocks, and `e` for a term.
    pub fn query(&mut self, forms: &[&str]) -> String {
        let word = |word: &str, this: &mut Self| match word {
            "p" | "q" => this.predicate(true),
            "a" | "b" => this.predicate(false),
            "e" => {
                let own = this.clock("1");
                this.pick(&["t", "t", "n", "id", &own]).into()
            }
            _ => word.into(),
        };
        Vec::from_iter(self.pick(forms).split(' ').map(|one| word(one, self))).join(" ")
    }
}
