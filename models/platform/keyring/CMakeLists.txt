relaylens_library(platform_keyring USES relaylens_base PkgConfig::secret)
