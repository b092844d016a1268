<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
  <module name="FileLength">
    <property name="max" value="500"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="NeedBraces"/>
    <module name="EqualsHashCode"/>
    <module name="OneTopLevelClass"/>
    <module name="TodoComment"/>
    <module name="MethodLength">
      <property name="max" value="70"/>
    </module>
    <module name="IllegalType">
      <property name="illegalClassNames" value="java.util.Date, java.util.Vector"/>
    </module>
    <module name="TypeName">
      <property name="format" value="^(?!.*(Manager|Util|Utils|Helper)$)[A-Z][a-zA-Z0-9]*$"/>
    </module>
  </module>
</module>
