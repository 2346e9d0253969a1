"""TAFs as text. A bulletin has no header, so it is told by its content, and its one field is the whole of it."""

from knockon.sources.file_format import FileFormat
from knockon.sources.taf_bulletins import BULLETIN_PARSER

TAF_BULLETIN = FileFormat("TAF bulletin", code_version=1, parser=BULLETIN_PARSER, fields={"text": ()})
