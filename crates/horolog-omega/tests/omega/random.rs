//! Random formulas and words.

use fastrand::Rng;

pub type Letters = Vec<[u64; 1]>;

/// A prefix and a cycle. Letters tend to repeat, so that `G` and long matches hold now and then.
pub fn lasso(rng: &mut Rng) -> (Letters, Letters) {
    let mut letter = rng.u64(..);
    let mut letters = |count: usize, rng: &mut Rng| {
        let next = |_| {
            letter ^= rng.u64(..) & if rng.bool() { rng.u64(..) } else { u64::MAX };
            [letter]
        };
        (0..count).map(next).collect()
    };
    (letters(rng.usize(0..5), rng), letters(rng.usize(1..5), rng))
}

/// Fills each `f` of a random template with a formula, each `r` with a regular expression and each
/// `p` with a Boolean formula.
fn fill(rng: &mut Rng, templates: &[&str], size: usize, grammar: Grammar) -> String {
    let template = rng.choice(templates).unwrap();
    let mut text = String::new();
    for piece in template.split(' ') {
        let share = rng.usize(size / 3..size);
        text += &match piece {
            "f" => format!("({})", grammar.formula(rng, share)),
            "r" => format!("{{{}}}", grammar.sere(rng, share.min(3))),
            "p" => format!("({})", grammar.boolean(rng)),
            _ => piece.to_owned(),
        };
    }
    text
}

#[derive(Clone, Copy)]
pub struct Grammar {
    pub propositions: u32,
    pub psl: bool,
}

impl Grammar {
    pub fn formula(self, rng: &mut Rng, size: usize) -> String {
        const LTL: &str = "! f,X f,F f,G f,GF f,FG f,f U f,f W f,f R f,f M f,f & f,f & f,f | f,\
            f | f,f -> f,f <-> f,f ^ f,X[2] f,F[0:2] f,G[1:2] f,F[1:] f";
        const PSL: &str = "r,r !,r []-> f,r <>-> f,r []=> f,r <>=> f,G( r <>-> f ),G! r";
        if size == 0 {
            return self.boolean(rng);
        }
        let templates = if self.psl && rng.bool() { PSL } else { LTL };
        fill(rng, &templates.split(',').collect::<Vec<_>>(), size, self)
    }

    fn sere(self, rng: &mut Rng, size: usize) -> String {
        const SERE: &str = "r ; r,r ; r,r : r,r | r,r && r,r & r,r [*],r [+],r [*2],r [*0..2],\
            r [*2..],r [:*],r [:+],r [:*2..3],r [:*0..1],p [->],p [->1..2],p [=1],p [=0..1],\
            first_match( r ),r ##[0:2] r,r ##2 r,##[+] r,[*0]| r,[*]; r,{1;1}[*]; r";
        if size == 0 {
            return self.boolean(rng);
        }
        fill(rng, &SERE.split(',').collect::<Vec<_>>(), size, self)
    }

    fn boolean(self, rng: &mut Rng) -> String {
        let [a, b] = [(); 2].map(|()| rng.u32(..self.propositions));
        match rng.u32(..20) {
            0 => rng.bool().to_string(),
            1 => format!("p{a} & !p{b}"),
            2 => format!("p{a} | p{b}"),
            3..9 => format!("!p{a}"),
            _ => format!("p{a}"),
        }
    }
}
