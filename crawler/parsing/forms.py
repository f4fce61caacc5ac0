"""Tell what a form is for by its fields, in any language."""

from selectolax.lexbor import LexborNode

_NOT_TYPED_IN = ("hidden", "submit", "button", "image", "reset", "checkbox", "radio")


def _field_types(form: LexborNode) -> list[str]:
    """The type of each field that a visitor types in. A captcha's own field is left out."""
    types = []
    for field in form.css("input,textarea")[:50]:
        attributes = field.attributes
        kind = "textarea" if field.tag == "textarea" else (attributes.get("type") or "text").lower()
        name = f"{attributes.get('name')} {attributes.get('id')}".lower()
        if kind not in _NOT_TYPED_IN and "captcha" not in name:
            types.append("email" if kind == "text" and "mail" in name else kind)
    return types


def is_contact_form(form: LexborNode) -> bool:
    """Whether it asks who the visitor is, or for a message: a challenge's form asks for one answer at most."""
    types = _field_types(form)
    return len(types) > 1 or not {"email", "tel", "textarea"}.isdisjoint(types)


def is_message_form(form: LexborNode) -> bool:
    return "textarea" in _field_types(form)


def is_login_form(form: LexborNode) -> bool:
    """Whether it asks for one password, and for an account's name or two at most."""
    types = _field_types(form)
    return types.count("password") == 1 and len(types) <= 3
