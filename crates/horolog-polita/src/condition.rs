//! Formulas compiled for one control: tests on the cells and the order of the stored clocks.

use foldhash::HashMap;
use horolog_algebra::{Poly, RationalPoly, Stop, Var};
use horolog_model::pita::{Atom, Automaton, Formula, Relation};

use crate::Failure;
use crate::layout::Layout;

/// Deferred updates compose, so degrees multiply; nothing of this degree could be projected.
const MAX_DEGREE: usize = 4096;

/// An index into [`Compiler::polys`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PolyId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Constant(bool),
    /// A sign on the cell of the clock in `slot`, or else on the node's cell.
    Sign {
        poly: PolyId,
        slot: Option<usize>,
        relation: Relation,
    },
    /// The order of the clocks in two slots of one level.
    Order {
        slots: [usize; 2],
        relation: Relation,
    },
    Not(Box<Condition>),
    /// True if one part is, when `decisive` is true; false if one part is, when it is false.
    Junction {
        decisive: bool,
        parts: Vec<Condition>,
    },
    Deadlock,
    /// An index into [`Plan::untils`](crate::plan::Plan::untils).
    Until(usize),
}

impl Condition {
    pub const TRUE: Condition = Condition::Constant(true);
    pub const FALSE: Condition = Condition::Constant(false);
}

/// Collects the polynomials that conditions test.
pub(crate) struct Compiler<'a> {
    pub automaton: &'a Automaton,
    pub layout: Layout,
    pub stop: Stop<'a>,
    /// Over the coordinates of the decomposition.
    pub polys: Vec<Poly>,
    ids: HashMap<Poly, PolyId>,
}

impl<'a> Compiler<'a> {
    pub fn new(automaton: &'a Automaton, layout: Layout, stop: Stop<'a>) -> Self {
        Self { automaton, layout, stop, polys: Vec::new(), ids: HashMap::default() }
    }

    /// The id of a polynomial in variables of the automaton, with at most one clock a level.
    pub fn intern(&mut self, poly: &Poly) -> Result<PolyId, Failure> {
        let renamed = poly.substitute(&|var| self.layout.coordinate(var), self.stop)?;
        Ok(*self.ids.entry(renamed.numerator().clone()).or_insert_with_key(|poly| {
            self.polys.push(poly.clone());
            PolyId(self.polys.len() - 1)
        }))
    }

    /// The id of `var - value`, which rises with `var`.
    pub fn difference(&mut self, var: Var, value: RationalPoly) -> Result<PolyId, Failure> {
        self.intern((RationalPoly::variable(var) - value).numerator())
    }

    /// `poly` with the `values` of the variables put in.
    pub fn substitute(
        &self,
        poly: &RationalPoly,
        values: &[RationalPoly],
    ) -> Result<RationalPoly, Failure> {
        let degree = |var: Var| values[var.0].numerator().weighted_degree(&|_| 1);
        if poly.numerator().weighted_degree(&degree) > MAX_DEGREE {
            return Err(Failure::Unsupported(format!(
                "updates below the current level raise a degree above {MAX_DEGREE}, the limit"
            )));
        }
        Ok(poly.substitute(&|var| values[var.0].clone(), self.stop)?)
    }

    /// Compiles `formula` for these `values` of the variables, and folds constants. `special`
    /// compiles what only queries hold.
    pub fn compile(
        &mut self,
        formula: &Formula,
        values: &[RationalPoly],
        special: &impl Fn(&Formula) -> Condition,
    ) -> Result<Condition, Failure> {
        Ok(match formula {
            Formula::Constant(value) => Condition::Constant(*value),
            Formula::Atom(atom) => self.atom(atom, values)?,
            Formula::Not(inner) => match self.compile(inner, values, special)? {
                Condition::Constant(value) => Condition::Constant(!value),
                inner => Condition::Not(Box::new(inner)),
            },
            Formula::And(formulas) | Formula::Or(formulas) => {
                let decisive = matches!(formula, Formula::Or(_));
                let mut parts = Vec::new();
                for formula in formulas {
                    match self.compile(formula, values, special)? {
                        Condition::Constant(value) if value != decisive => {}
                        constant @ Condition::Constant(_) => return Ok(constant),
                        part => parts.push(part),
                    }
                }
                match parts.len() {
                    0 => Condition::Constant(!decisive),
                    1 => parts.remove(0),
                    _ => Condition::Junction { decisive, parts },
                }
            }
            _ => special(formula),
        })
    }

    /// Compiles a guard or an invariant.
    pub fn compile_plain(
        &mut self,
        formula: &Formula,
        values: &[RationalPoly],
    ) -> Result<Condition, Failure> {
        self.compile(formula, values, &|_| unreachable!("guards and invariants hold only atoms"))
    }

    fn atom(&mut self, atom: &Atom, values: &[RationalPoly]) -> Result<Condition, Failure> {
        let relation = atom.relation;
        let poly = self.substitute(&atom.poly.clone().into(), values)?;
        if let Some(value) = poly.numerator().constant() {
            return Ok(Condition::Constant(relation.admits(value.cmp(&0.into()))));
        }
        let mut vars = poly.numerator().variables();
        let level = |var: &Var| self.automaton.variable(*var).level();
        vars.sort_by_key(level);
        let slot = vars.last().and_then(|&var| self.layout.slot(var));
        if let ([a, b], Some(second)) = (&vars[..], slot)
            && level(a) == level(b)
        {
            let first = self.layout.slot(*a).expect("both clocks share a level");
            let rises = poly == RationalPoly::variable(*a) - RationalPoly::variable(*b);
            let slots = if rises { [first, second] } else { [second, first] };
            return Ok(Condition::Order { slots, relation });
        }
        Ok(Condition::Sign { poly: self.intern(poly.numerator())?, slot, relation })
    }
}
