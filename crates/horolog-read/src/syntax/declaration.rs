//! The grammar of UPPAAL's types, declarations and parameters.

use horolog_model::Diagnostic;

use super::tree::{
    BaseType, Declaration, Declarator, Dimension, Initialiser, Name, Parameter, Prefixes, TypeName,
};
use super::{Dialect, Parser, TokenKind};
use crate::Result;

/// Whether a type can start with this word, whatever has been declared.
fn starts_type(word: &str) -> bool {
    matches!(word, "const" | "meta" | "urgent" | "broadcast" | "struct")
        || matches!(word, "int" | "bool" | "double" | "clock" | "chan" | "void" | "scalar")
}

/// Whether a declaration of this name would hide a part of the language.
fn is_reserved(word: &str) -> bool {
    starts_type(word)
        || matches!(word, "true" | "false" | "and" | "or" | "not" | "imply" | "typedef")
        || matches!(word, "if" | "else" | "for" | "while" | "return" | "process" | "system")
}

impl<'a> Parser<'a> {
    /// Whether a declaration of variables, types or a function starts here.
    pub fn at_declaration(&self) -> bool {
        let word = self.token.text;
        if starts_type(word) || word == "typedef" {
            return true;
        }
        let is_name = |kind, word| {
            kind == TokenKind::Word && !is_reserved(word) && !matches!(word, "xor" | "spawn")
        };
        is_name(self.token.kind, word) && {
            let next = self.peek(1);
            word == "hybrid" && next.text == "clock" || is_name(next.kind, next.text)
        }
    }

    /// A name that is being declared.
    pub fn new_name(&mut self) -> Result<Name<'a>> {
        let name = self.name()?;
        if is_reserved(name.text) {
            let message = format!("expected a name, found the keyword `{}`", name.text);
            return Err(Diagnostic::new(name.span, message));
        }
        Ok(name)
    }

    pub fn type_name(&mut self) -> Result<TypeName<'a>> {
        let start = self.token.span;
        let mut prefixes = Prefixes::default();
        loop {
            *match self.token.text {
                "const" => &mut prefixes.constant,
                "meta" => &mut prefixes.meta,
                "urgent" => &mut prefixes.urgent,
                "broadcast" => &mut prefixes.broadcast,
                "hybrid" if self.peek(1).text == "clock" => &mut prefixes.hybrid,
                _ => break,
            } = true;
            self.advance();
        }
        // Version 3 has constants without a type.
        let base = if prefixes.constant && self.dialect() == Dialect::Uppaal3 {
            BaseType::Integer
        } else {
            self.nested(Self::base_type)?
        };
        Ok(TypeName::new(prefixes, base, self.since(start)))
    }

    fn base_type(&mut self) -> Result<BaseType<'a>> {
        if self.token.kind != TokenKind::Word {
            return Err(self.expected("a type"));
        }
        Ok(match self.advance().text {
            "int" if self.at("[") => self.between(["[", "]"], |parser| {
                let min = parser.expression()?;
                parser.expect(",")?;
                Ok(BaseType::Range(Box::new([min, parser.expression()?])))
            })?,
            "int" => BaseType::Integer,
            "bool" => BaseType::Boolean,
            "double" => BaseType::Real,
            "string" => BaseType::String,
            "clock" => BaseType::Clock,
            "chan" => BaseType::Channel,
            "void" => BaseType::Void,
            "scalar" => BaseType::Scalar(Box::new(self.between(["[", "]"], Self::expression)?)),
            "struct" => {
                self.expect("{")?;
                let mut fields = vec![self.declaration()?];
                while !self.eat("}") {
                    fields.push(self.declaration()?);
                }
                BaseType::Record(fields)
            }
            name => BaseType::Named(name),
        })
    }

    /// Variables or types, up to the semicolon.
    pub fn declaration(&mut self) -> Result<Declaration<'a>> {
        let typedef = self.eat("typedef");
        let ty = self.type_name()?;
        self.declarators(typedef, ty)
    }

    /// The part of a declaration after its type.
    pub fn declarators(&mut self, typedef: bool, ty: TypeName<'a>) -> Result<Declaration<'a>> {
        let bare_value = ty.prefixes.constant && self.dialect() == Dialect::Uppaal3;
        let declarators = self.separated(",", |parser| {
            let mut declarator = parser.declarator()?;
            if !typedef && (parser.eat("=") || parser.eat(":=") || bare_value) {
                let start = parser.token.span;
                declarator.initialiser = Some(parser.initialiser()?);
                declarator.initialiser_span = Some(parser.since(start));
            }
            Ok(declarator)
        })?;
        self.expect(";")?;
        Ok(Declaration { typedef, ty, declarators })
    }

    fn declarator(&mut self) -> Result<Declarator<'a>> {
        let name = self.new_name()?;
        let mut dimensions = Vec::new();
        while self.eat("[") {
            dimensions.push(if starts_type(self.token.text) {
                Dimension::Type(self.type_name()?)
            } else {
                Dimension::Size(self.expression()?)
            });
            self.expect("]")?;
        }
        Ok(Declarator { name, dimensions, initialiser: None, initialiser_span: None })
    }

    fn initialiser(&mut self) -> Result<Initialiser<'a>> {
        let start = self.token.span;
        if !self.eat("{") {
            return Ok(Initialiser::Value(self.expression()?));
        }
        let parts = self.separated(",", |parser| {
            let mut field = None;
            if parser.token.kind == TokenKind::Word && parser.peek(1).text == ":" {
                field = Some(parser.name()?);
                parser.advance();
            }
            Ok((field, parser.nested(Self::initialiser)?))
        })?;
        self.expect("}")?;
        Ok(Initialiser::List(parts, self.since(start)))
    }

    /// The parameters of a function or template, without their parentheses.
    pub fn parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        if self.at(")") || self.at_end() {
            return Ok(Vec::new());
        }
        if self.dialect() == Dialect::Uppaal3 {
            let groups = self.separated(";", Self::parameter_group)?;
            return Ok(groups.into_iter().flatten().collect());
        }
        self.separated(",", |parser| {
            let ty = parser.type_name()?;
            Ok(Parameter { ty, reference: parser.eat("&"), declarator: parser.declarator()? })
        })
    }

    /// Version 3's `int a, b`, in which all but constants are references.
    fn parameter_group(&mut self) -> Result<Vec<Parameter<'a>>> {
        let ty = self.type_name()?;
        let reference = !ty.prefixes.constant;
        self.separated(",", |parser| {
            Ok(Parameter { ty: ty.clone(), reference, declarator: parser.declarator()? })
        })
    }
}
