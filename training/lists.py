"""Compile the shipped word lists, after any change to them: python -m training.lists"""

from classify.compiled_lists import FILE, write_compiled
from classify.dictionary import Dictionaries
from classify.reading import Reader
from registry.formats.output import binary_output


def main() -> None:
    compiled = Dictionaries(Reader().lemmatisers).compile()
    with binary_output(FILE) as file:
        write_compiled(file, compiled)


if __name__ == "__main__":
    main()
