"""The third-person pronouns of English that can stand for a person, by family."""

FORMS = {
    "he": "he him his himself",
    "she": "she her hers herself",
    "they": "they them their theirs themself themselves",
    "neopronouns": """
        ae aer aers aerself  co cos coself  e ey em eir eirs emself eirself  fae faer faers faerself
        hir hirs hirself  hu hum hus huself humself  hy hym hys hymself  ne nem nir nirs nemself nirself
        per pers perself  thon thons thonself  ve ver vers vis verself
        xe xey xem xeir xeirs xir xirs xyr xyrs xemself xirself xyrself  sie ze zie zir zirs zirself
    """,
}
FAMILY_OF = {form: family for family, forms in FORMS.items() for form in forms.split()}
