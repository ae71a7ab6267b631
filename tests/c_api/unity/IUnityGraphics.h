// Stands in for Unity's header, which is not ours to ship: the names that the example plugin uses, and no
// more. The layouts are not Unity's, so never build a plugin with it.
#pragma once

#include <tuple>

#define UNITY_INTERFACE_API
#define UNITY_INTERFACE_EXPORT

enum UnityGfxRenderer { kUnityGfxRendererNull, kUnityGfxRendererVulkan };
enum UnityGfxDeviceEventType { kUnityGfxDeviceEventInitialize, kUnityGfxDeviceEventShutdown };
using UnityRenderingEventAndData = void (*)(int event, void* data);

struct IUnityGraphics {
  using Callback = void (*)(UnityGfxDeviceEventType);

  virtual ~IUnityGraphics() = default;
  virtual UnityGfxRenderer GetRenderer() = 0;
  virtual void RegisterDeviceEventCallback(Callback callback) = 0;
  virtual void UnregisterDeviceEventCallback(Callback callback) = 0;
  virtual int ReserveEventIDRange(int count) = 0;
};

struct IUnityInterfaces {
  template <class Interface>
  Interface* Get() {
    return std::get<Interface*>(offered);
  }

  std::tuple<IUnityGraphics*, struct IUnityGraphicsVulkan*> offered;
};
