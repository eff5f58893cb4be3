"""Records whose keys may be spelled any way, and one message for what is wrong with them."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.readers.source import key

Text = Annotated[str, StringConstraints(max_length=limits.TEXT)]


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _any_spelling(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {key(name): name for name in cls.model_fields}
        return {fields[key(str(name))]: v for name, v in data.items() if v is not None and key(str(name)) in fields}


Shape = TypeVar("Shape", bound=Record)


def validated(shape: type[Shape], data: Any, path: Path, cure: str) -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = " ".join(str(p + 1) if isinstance(p, int) else p.replace("_", " ").title() for p in fault["loc"])
        reason = "it should be a record of keys and values" if fault["type"] == "model_type" else fault["msg"]
        raise Mistake(f"{path}: {where or 'plan'}: {reason}. {cure}") from None
