"""Small documents, made by hand."""

import io
import struct
import zipfile
import zlib

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PICTURE = b"BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI"


def pdf(*pages, locked=False, on_each_page=""):
    """Each page is its lines of text, or None for a picture."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    parts = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        drawn = (
            _PICTURE
            if lines is None
            else f"BT /F 9 Tf 12 TL 40 800 Td {''.join(f'({line})Tj T* ' for line in lines)}ET".encode()
        )
        parts.append(
            f"<</Type/Page/Parent 2 0 R{on_each_page}/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents {len(parts) + 2} 0 R>>".encode()
        )
        parts.append(b"<</Length %d>>stream\n%s\nendstream" % (len(drawn), drawn))
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<01><01>]" if locked else ""
    data, table = b"%PDF-1.4\n", ""
    for number, part in enumerate(parts, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, part)
    size = len(parts) + 1
    return (
        data
        + f"xref\n0 {size}\n0000000000 65535 f \n{table}trailer<</Size {size}/Root 1 0 R{lock}>>\nstartxref\n{len(data)}\n%%EOF".encode()
    )


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _links(kind, target):
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Type="{_OFFICE}/{kind}" Target="{target}"/></Relationships>'


def _package(main, kind, parts):
    types = f'<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Override PartName="/{main}" ContentType="application/vnd.openxmlformats-officedocument.{kind}.main+xml"/></Types>'
    return zipped({"[Content_Types].xml": types, "_rels/.rels": _links("officeDocument", main), **parts})


def docx(words, cells=("Region", "EU"), **others):
    rows = "".join(f"<tr><tc><p><r><t>{cell}</t></r></p></tc><tc><p><r><t>41</t></r></p></tc></tr>" for cell in cells)
    body = f'<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body><p><r><t>{words}</t></r></p><tbl>{rows}</tbl></body></document>'
    return _package(
        "word/document.xml",
        "wordprocessingml.document",
        {"word/document.xml": body} | {f"word/{name}.xml": xml for name, xml in others.items()},
    )


def pptx(*slides):
    """The parts are numbered backwards, as after slides have been moved."""
    spaces = f'xmlns="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="{_OFFICE}"'
    numbers = range(len(slides), 0, -1)
    listed = "".join(f'<sldId id="{255 + n}" r:id="r{n}"/>' for n in numbers)
    links = "".join(f'<Relationship Id="r{n}" Type="{_OFFICE}/slide" Target="slides/slide{n}.xml"/>' for n in numbers)
    parts = {
        "ppt/presentation.xml": f"<presentation {spaces}><sldIdLst>{listed}</sldIdLst></presentation>",
        "ppt/_rels/presentation.xml.rels": f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>',
    }
    for n, words in zip(numbers, slides, strict=True):
        shape = f"<sp><txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></txBody></sp>"
        parts[f"ppt/slides/slide{n}.xml"] = f"<sld {spaces}><cSld><spTree>{shape}</spTree></cSld></sld>"
    return _package("ppt/presentation.xml", "presentationml.presentation", parts)


def odt(words):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = f'<office:document-content xmlns:office="{space}:office:1.0" xmlns:text="{space}:text:1.0"><office:body><office:text><text:p>{words}</text:p></office:text></office:body></office:document-content>'
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes((width + 1) * height))) + chunk(b"IEND", b"")
    )
