{% import "pptx/parts.xml" as parts %}
<p:presentation {{ parts.namespaces() }} autoCompressPictures="0">
  <p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="rId1"/></p:sldMasterIdLst>
  <p:notesMasterIdLst><p:notesMasterId r:id="rId2"/></p:notesMasterIdLst>
  <p:sldSz cx="{{ parts.emu(at.SLIDE[2]) }}" cy="{{ parts.emu(at.SLIDE[3]) }}"/>
  <p:notesSz cx="6858000" cy="9144000"/>
  <p:defaultTextStyle>
    <a:defPPr><a:defRPr lang="{{ locale }}"/></a:defPPr>
    <a:lvl1pPr><a:defRPr sz="1800">{{ parts.fill("tx1") }}{{ parts.font("mn") }}</a:defRPr></a:lvl1pPr>
  </p:defaultTextStyle>
</p:presentation>
