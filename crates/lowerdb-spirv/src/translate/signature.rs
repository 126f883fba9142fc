//! Function types, parameters and linkage.

use lowerdb_ir::{AttributeSet, Body, Declaration, Flag, FunctionDeclaration, Pools, Type, TypeAttribute};
use rspirv::spirv::{Decoration, FunctionControl, FunctionParameterAttribute as Attribute, Op, StorageClass};

use super::{Context, Translator};
use crate::code::{Id, words};
use crate::fragment::{Fragment, Kind};
use crate::writer::{Outcome, Shape, Ty, Val, refuse};

const MAX_PARAMS: usize = 255;

pub(super) struct Signature {
    pub result: Ty,
    pub params: Vec<Ty>,
}

/// For a function that another module defines.
pub fn import_fragment(context: Context, function: &FunctionDeclaration) -> Fragment {
    let (body, pools) = (Body::default(), Pools::default());
    let mut translator = Translator::new(context, &body, &pools, &|_| &Declaration::Unknown);
    translator.w.fragment.kind = Kind::ImportedFunction;
    let attributes: Vec<_> = function.param_attributes.iter().collect();
    // A signature that cannot be translated is refused at each call.
    if let Ok(signature) = translator.signature(function.signature, &attributes) {
        translator.open_function(signature, FunctionControl::NONE, &function.result_attributes, &attributes);
        translator.w.effect(Op::FunctionEnd, [0u32; 0]);
    }
    translator.w.finish()
}

impl Translator<'_> {
    /// It follows from the declaration alone, so that no caller depends on a body.
    pub(super) fn signature(&mut self, ty: Type, attributes: &[&AttributeSet]) -> Outcome<Signature> {
        let signature = self.types.signature(ty).expect("a function has a signature");
        if signature.variadic {
            return refuse("SPIR-V has no functions with a variable number of arguments, but for `printf`");
        }
        // For Vulkan, one is the frame.
        let most = MAX_PARAMS - usize::from(self.w.is_vulkan()) - self.role.hidden().iter().count();
        if signature.params.len() > most {
            return refuse(format!("a function has more than SPIR-V's limit of {most} parameters"));
        }
        let params = signature.params.iter().zip(attributes).map(|(&ty, attributes)| {
            let plain = self.value_type(ty)?;
            Ok(match attributes.pointee().filter(|_| !self.w.is_vulkan()).zip(self.w.as_pointer(plain)) {
                Some(((_, pointee), (class, _))) => {
                    let pointee = self.variable_type(pointee)?;
                    self.w.pointer(class, pointee)
                }
                None => plain,
            })
        });
        Ok(Signature { params: params.collect::<Outcome<_>>()?, result: self.value_type(signature.result)? })
    }

    /// Gives the parameters.
    pub(super) fn open_function(
        &mut self,
        Signature { result, params }: Signature,
        control: FunctionControl,
        result_attributes: &AttributeSet,
        attributes: &[&AttributeSet],
    ) -> Vec<Val> {
        let ty = self.w.ty(Shape::Function { result, params: params.as_slice().into() });
        let operands = words![control.bits(), self.w.type_id(ty)];
        let function = self.w.declare(Op::Function, result, Id::SYMBOL, operands);
        self.describe_extension(function, result_attributes);
        let declare = |(ty, attributes): (Ty, &&AttributeSet)| {
            let id = self.w.local();
            let param = self.w.declare(Op::FunctionParameter, ty, id, []);
            self.describe_extension(param, attributes);
            self.describe_pointer(param, attributes);
            param
        };
        params.into_iter().zip(attributes.iter().chain(std::iter::repeat(&AttributeSet::EMPTY))).map(declare).collect()
    }

    fn attribute(&mut self, value: Val, is_given: bool, attribute: Attribute) {
        if is_given {
            self.w.decorate(value.id, Decoration::FuncParamAttr, Some(attribute as u32));
        }
    }

    fn describe_extension(&mut self, value: Val, attributes: &AttributeSet) {
        self.attribute(value, value.ty.is_int() && attributes.has(Flag::ZeroExt), Attribute::Zext);
        self.attribute(value, value.ty.is_int() && attributes.has(Flag::SignExt), Attribute::Sext);
    }

    fn describe_pointer(&mut self, param: Val, attributes: &AttributeSet) {
        let Some((class, _)) = self.w.as_pointer(param.ty) else { return };
        // A vendor's generic pointer is passed as it is, and its callee makes any copy.
        let is_described = class == StorageClass::Function || !self.machine.dialect.is_vendors();
        let (kind, pointee) = attributes.pointee().filter(|_| is_described).unzip();
        let kind = kind.map(|kind| {
            if kind == TypeAttribute::ByRef && self.w.fragment.is_kernel() { TypeAttribute::ByVal } else { kind }
        });
        self.attribute(param, kind == Some(TypeAttribute::ByVal), Attribute::ByVal);
        self.attribute(param, kind == Some(TypeAttribute::SRet), Attribute::Sret);
        self.attribute(param, attributes.has(Flag::NoAlias), Attribute::NoAlias);
        self.attribute(param, attributes.has(Flag::ReadOnly), Attribute::NoWrite);
        // The copy must be as aligned as the code assumes, though its SPIR-V type may be packed.
        let of_copy = || Some(self.flat(pointee.filter(|_| kind == Some(TypeAttribute::ByVal))?).ok()?.align);
        if let Some(align) = attributes.align().map(|align| align.bytes()).or_else(of_copy) {
            self.w.align(param.id, align);
        }
    }
}
