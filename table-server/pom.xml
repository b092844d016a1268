<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.forebay</groupId>
    <artifactId>forebay</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>forebay-table-server</artifactId>
  <description>Shards, memory blocks, change segments and flushes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-disk</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-log</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-lake</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-master</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-disk</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
    </dependency>
  </dependencies>
</project>
