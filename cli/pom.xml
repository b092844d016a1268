<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.forebay</groupId>
    <artifactId>forebay</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>forebay-cli</artifactId>
  <description>The command line.</description>

  <properties>
    <jline.version>4.6.0</jline.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-node</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-ingest</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-gateway-http</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-gateway-flight</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-gateway-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-gateway-resp</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-gateway-metastore</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-reader</artifactId>
      <version>${jline.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-terminal-jni</artifactId>
      <version>${jline.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- Writes the class path for bin/forebay. -->
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
