<Parts>
<Part id="a"><In ref="c"/>bell</Part>
<Part id="b"><In ref="c"/>wheel</Part>
<Part id="c"><In ref="top"/>bike</Part>
<Part id="d"><In ref="-1"/>cart</Part>
<Part id="e"><In ref="0"/>sail</Part>
</Parts>
