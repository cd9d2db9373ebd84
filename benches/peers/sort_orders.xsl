<?xml version="1.0"?>
<!-- The XML job in XSLT. It drops the indentation between sorted elements, which spares Saxon some work. -->
<xsl:transform version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/*">
    <xsl:copy>
      <xsl:for-each select="Order">
        <xsl:sort select="string(Customer)"/>
        <xsl:sort select="number(Total)" order="descending"/>
        <Order id="{@id}">
          <xsl:sequence select="*[not(self::Line)]"/>
          <xsl:perform-sort select="Line">
            <xsl:sort select="number(Qty)" order="descending"/>
            <xsl:sort select="string(Sku)"/>
          </xsl:perform-sort>
        </Order>
      </xsl:for-each>
    </xsl:copy>
  </xsl:template>
</xsl:transform>
