import io

import pytest

from app.problems import Problem


def encoded(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def refusal(read, data):
    with pytest.raises(Problem) as caught:
        read(data)
    return caught.value
