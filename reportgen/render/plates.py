"""Charts in the PDF. Pages are set around blank images, and each is then swapped for its vector drawing."""

from io import BytesIO

import pydyf

from reportgen.document.blocks import Document, Figure
from reportgen.figures.scene import compose
from reportgen.figures.vector import draw_into
from reportgen.render.logo import data_uri

_FIRST_WIDTH = 311  # pixels


class Plates:
    def __init__(self, document: Document) -> None:
        self.look = document.look
        figures = (block for block in document.blocks() if isinstance(block, Figure))
        self.scenes = {figure.anchor: compose(figure.chart, self.look) for figure in figures}
        # A blank has its chart's proportions, and a width of its own by which it is found again.
        self.sizes = {
            anchor: (width, round(width * scene.height / scene.width))
            for width, (anchor, scene) in enumerate(self.scenes.items(), _FIRST_WIDTH)
        }

    def stand_ins(self) -> dict[str, dict[str, str]]:
        return {anchor: {"url": _blank(size)} for anchor, size in self.sizes.items()}

    def insert(self, pdf: pydyf.PDF) -> None:
        by_size = {self.sizes[anchor]: scene for anchor, scene in self.scenes.items()}
        streams = (item for item in pdf.objects if isinstance(item, pydyf.Stream))
        greys = (stream for stream in streams if stream.extra.get("ColorSpace") == "/DeviceGray")
        sized = ((image, (image.extra["Width"], image.extra["Height"])) for image in greys)
        draw_into(pdf, [(image, by_size[size]) for image, size in sized if size in by_size], self.look)


def _blank(size: tuple[int, int]) -> str:
    from PIL import Image

    file = BytesIO()
    Image.new("L", size).save(file, "PNG")
    return data_uri("image/png", file.getvalue())
